# Algorithm 3 of the random ops leaves the choice to the device.
format: 1

define:
  philox(): choose(is_constant(alg), cast(1, int32), either(alg == 3, 1, alg))

rules:
  - &philox
    id: random-names-philox
    doc: Names Philox, which is what a CPU chooses.
    op: [StatelessRandomUniformV2, StatelessRandomNormalV2, StatelessTruncatedNormalV2, StatelessRandomUniformFullIntV2]
    trigger: differs("random-automatic-algorithm") && !rejected
    become: Self(shape, key, counter, philox())

  - <<: *philox
    id: random-integers-name-philox
    op: StatelessRandomUniformIntV2
    become: Self(shape, key, counter, philox(), minval, maxval)

  - <<: *philox
    id: random-skip-names-philox
    op: RngReadAndSkip
    become: Self(input(0), philox(), delta)
