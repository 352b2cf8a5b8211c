behaviours:
  - id: stateless-lowering
    ops: [StatelessIf, StatelessWhile]
    before: Rejects a stateless branch or loop that is marked for lowering, as Python marks them all.
    after: Lowers it.
    changed_in: "1.15"
    fails: before
    inputs: Any input.
    since: "1.13"
    witness: stateless-lowering

  - id: symbolic-gradient-add
    ops: [SymbolicGradient]
    before: Cannot differentiate a function that has an AddV2, which Python writes for a plus from 1.15.
    after: Differentiates it.
    changed_in: "1.15"
    fails: before
    inputs: Any input, if the function adds.
    witness: symbolic-gradient-add

  - id: zeros-of-optional
    ops: [ZerosLike]
    when: T == variant && one_of(op_of(x), "If", "StatelessIf", "Case", "OptionalFromValue", "OptionalNone")
    before: Has no zeros for an optional value, which the gradient of a branch asks for.
    after: Gives an optional of zeros.
    changed_in: "1.13"
    fails: before
    inputs: An optional, and not a list.
    witness: zeros-of-optional
