# Stateless random numbers from a key and a counter. These rules spell out the
# Philox 4x32 generator, so they give the very numbers that the kernels do. Its
# 32-bit words are held in int64s.
format: 1

define:
  low(x): x % 4294967296
  high(x): low(FloorDiv(x, 4294967296))
  signed(x): 'Bitcast{"type": int64}(x)'
  words(pair): list(low(pair[0]), high(pair[0]), low(pair[1]), high(pair[1]))
  mixed(first, second, c, k): >-
    list(BitwiseXor(BitwiseXor(high(second), c[1]), low(k[0])), low(second), BitwiseXor(BitwiseXor(high(first), c[3]), low(k[1])), low(first))
  rounds(n, c, k): >-
    choose(n == 0, c, rounds(n - 1, mixed(c[0] * 0xD2511F53, c[2] * 0xCD9E8D57, c, k), list(k[0] + 0x9E3779B9, k[1] + 0xBB67AE85)))
  # A counter of four words, plus each of the steps.
  advanced(c, steps): carried(c[0] + steps, c[1] + high(c[0] + steps), c)
  carried(a, b, c): list(low(a), low(b), low(c[2] + high(b)), low(c[3] + high(c[2] + high(b))))
  # Zero for Philox and for the automatic choice. Any other fails, as on a CPU it did.
  philox_only(): Gather(cast(list(0), int64), int(alg != 1 && alg != 3))
  # At least n words, in the order in which the kernels use them.
  stream(n): >-
    flat(Pack{axis: 1}(rounds(10, advanced(words(signed(counter)), cast(upto((n + 3) / 4), int64) + philox_only()),
      list(low(signed(key)[0]), high(signed(key)[0])))))
  nth(vector, i): flat(Slice(Reshape(vector, list(Size(vector) / 2, 2)), list(0, i), list(-1, 1)))
  fraction(bits, steps, as): cast(bits % steps, as) * (1.0 / steps)
  doubles(bits): fraction(nth(bits, 0) % 1048576 * 4294967296 + nth(bits, 1), 4503599627370496, double)
  total(): count(int(shape))
  shaped(vector): Reshape(vector[:total()], shape)
  # The Box-Muller transform.
  normals(u): turned(Sqrt(-2 * Log(Maximum(nth(u, 0), 1e-7))), 6.283185307179586 * nth(u, 1))
  turned(radius, angle): "flat(Pack{axis: 1}(list(Sin(angle) * radius, Cos(angle) * radius)))"

rules:
  - id: random-key-counter
    doc: Scrambles the seed into a key and a counter.
    op: [StatelessRandomGetKeyCounter, StatelessRandomGetKeyCounterAlg]
    let:
      mix: rounds(10, words(cast(seed, int64)), list(cast(0x3ec8f720, int64), cast(0x02461e29, int64)))
      parts: >-
        list(Bitcast{"type": uint64}(list(mix[0] + mix[1] * 4294967296)), Bitcast{"type": uint64}(list(0, mix[2] + mix[3] * 4294967296)), cast(1, int32))
    become: IdentityN(each(i, choose(op == "StatelessRandomGetKeyCounter", 2, 3), parts[i]))

  - id: random-algorithm
    doc: Gives the number of Philox.
    op: StatelessRandomGetAlg
    outputs: cast(1, int32)

  - id: random-uniform
    doc: Fills the fraction of each float with the generator's bits.
    op: StatelessRandomUniformV2
    outputs: >-
      shaped(choose(dtype == double, doubles(stream(2 * total())),
        cast(fraction(stream(total()), choose(dtype == float, 8388608, choose(dtype == half, 1024, 128)), float), dtype)))

  - id: random-normal
    doc: Turns pairs of uniform numbers into normal ones.
    op: StatelessRandomNormalV2
    outputs: shaped(cast(normals(choose(dtype == double, doubles(stream(2 * total())), fraction(stream(total()), 8388608, float))), dtype))

  - id: random-integers
    doc: Takes the generator's words modulo the range.
    op: StatelessRandomUniformIntV2
    require:
      - that: dtype == int32
        else: only int32 has an older form
    outputs: shaped(int(stream(total()) % (cast(maxval, int64) - cast(minval, int64)) + cast(minval, int64)))

  - id: random-bits
    doc: Uses the generator's words as they are.
    op: StatelessRandomUniformFullIntV2
    let:
      wide: dtype == int64 || dtype == uint64
      bits: stream(choose(wide, 2, 1) * total())
    outputs: 'Bitcast{"type": dtype}(shaped(choose(wide, nth(bits, 0) + nth(bits, 1) * 4294967296, int(bits))))'
