# Ops that pass values on, call functions or only give hints.
format: 1

rules:
  - id: disable-copy-on-read
    doc: Keeps only the node's name and edges. The op saves memory while a checkpoint is written.
    op: DisableCopyOnRead
    become: NoOp()

  - id: identity-like
    doc: Uses Identity for an op that only copies, or checks or hints at what it passes on.
    op: [EnsureShape, Snapshot, GuaranteeConst, DeepCopy]
    become: Identity(input(0))
    drop: shape

  - id: check-numerics-v2
    doc: Renames to CheckNumerics, which fails on the same values with a shorter message.
    op: CheckNumericsV2
    rename: CheckNumerics

  - id: quantize-and-dequantize-v4
    doc: Renames to V2, which differs only in its gradient.
    op: QuantizeAndDequantizeV4
    rename: QuantizeAndDequantizeV2

  - id: stateless-control-flow
    doc: Renames to the form that may have state. Release 1.14 has two of these ops but cannot lower them.
    trigger: rejected || differs("stateless-lowering")
    rename:
      StatelessCase: Case
      StatelessIf: If
      StatelessWhile: While

  - id: static-regex-match
    doc: Passes the pattern to RegexFullMatch as an input.
    op: StaticRegexFullMatch
    become: RegexFullMatch(input, pattern)

  - id: static-regex-replace
    doc: Passes the pattern and the rewrite to RegexReplace as inputs.
    op: StaticRegexReplace
    become: RegexReplace(input, pattern, rewrite)

  - id: parse-example
    doc: Passes each key to ParseExample as an input of its own. Ragged features have no older form.
    op: ParseExampleV2
    require:
      - that: len(ragged_value_types) == 0
        else: ParseExample has no ragged features
      - that: rank(serialized) == 1
        else: ParseExample takes a vector, and the input is not known to be one
    become: >-
      ParseExample(serialized, names, each(i, num_sparse, sparse_keys[i]), each(i, len(dense_defaults), dense_keys[i]), dense_defaults)
