behaviours:
  - id: leaky-relu-steep
    ops: [LeakyRelu]
    when: alpha > 1
    before: Computes max(x, alpha * x).
    after: Selects by the sign of x.
    changed_in: "1.15"
    witness: leaky-relu-steep

  - id: leaky-relu-flat
    ops: [LeakyRelu]
    when: alpha == 0 && may_hold("inf", features)
    before: Passes -inf on.
    after: Multiplies -inf by 0, which gives NaN.
    changed_in: "1.15"
    inputs: Minus infinity.
    non_finite: true
    witness: leaky-relu-flat

  - id: softmax-rank
    ops: [Softmax, LogSoftmax]
    when: rank(logits) != 2
    before: Takes only a matrix.
    after: Takes any rank.
    changed_in: "1.11"
    fails: before
    inputs: Logits of a rank other than 2.
    certain: rank(logits) >= 0
    witness: softmax-rank

  - id: softmax-nan
    ops: [Softmax, LogSoftmax, SoftmaxCrossEntropyWithLogits, SparseSoftmaxCrossEntropyWithLogits]
    when: may_hold("nan", input(0)) || may_hold("inf", input(0))
    before: Can give the rest of a row with a NaN the probability 0.
    after: Gives NaN for the whole row.
    since: "1.5"
    changed_in: "1.13"
    inputs: A NaN or an infinity among the logits.
    non_finite: true
    witness: softmax-nan

  - id: cross-entropy-broadcast
    ops: [SoftmaxCrossEntropyWithLogits]
    when: rank(features) == 1 || rank(labels) == 1
    before: Broadcasts only between matrices, if at all.
    after: Broadcasts a vector too.
    changed_in: "2.4"
    fails: before
    inputs: A vector for the logits or the labels.
    witness: cross-entropy-broadcast

  - id: log-of-sigmoid
    ops: [Log]
    when: T == float && op_of(x) == "Sigmoid"
    before: Gets a sigmoid that is right only to 1e-7, so the result is rough below -10, and -inf below -18.
    after: Gets a sigmoid that keeps its relative precision.
    since: "1.13"
    changed_in: "2.1"
    inputs: A logit below -10.
    witness: log-of-sigmoid

  - id: tanh-nan
    ops: [Tanh]
    when: T == float && may_hold("nan", x)
    before: Can give -1 for NaN.
    after: Gives NaN.
    since: "1.5"
    changed_in: "1.14"
    inputs: A NaN.
    non_finite: true
    witness: tanh-nan

  - id: half-softmax
    ops: [Softmax, LogSoftmax]
    when: T == half && (dim(logits, -1) < 0 || dim(logits, -1) > 256)
    before: Adds the exponentials of halves one after another, so that their sum stops growing.
    after: Adds them in pairs.
    changed_in: "1.13"
    inputs: Hundreds of classes.
    witness: half-softmax

  - id: cross-entropy-shapes
    ops: [SoftmaxCrossEntropyWithLogits]
    when: '!same_shape(features, labels)'
    before: Needs logits and labels of one shape.
    after: Broadcasts between matrices.
    changed_in: "1.8"
    fails: before
    inputs: Logits and labels of different shapes.
    witness: cross-entropy-shapes
