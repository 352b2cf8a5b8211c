behaviours:
  - id: batch-norm-channels-first
    ops: [FusedBatchNorm, FusedBatchNormV2, FusedBatchNormV3, FusedBatchNormGrad, FusedBatchNormGradV2, FusedBatchNormGradV3]
    when: data_format == "NCHW"
    before: Takes only channels last.
    after: Takes channels first too.
    changed_in: "2.1"
    fails: before
    device: cpu
    witness: batch-norm-channels-first

  - id: batch-norm-statistics
    ops: [FusedBatchNorm, FusedBatchNormV2, FusedBatchNormV3]
    when: '!is_training && (used(1) || used(2))'
    before: Leaves the outputs batch_mean and batch_variance unset when it is not training.
    after: Passes on the given mean and variance.
    changed_in: "2.2"
    fails: before
    inputs: Any input, if those outputs are read.
    witness: batch-norm-statistics

  - id: batch-norm-given-mean
    ops: [FusedBatchNorm, FusedBatchNormV2, FusedBatchNormV3]
    when: is_training && (dim(mean, 0) != 0 || dim(variance, 0) != 0)
    before: Needs an empty mean and variance when it is training.
    after: Takes any.
    changed_in: "2.2"
    fails: before
    inputs: A mean or variance that is not empty.
    certain: dim(mean, 0) > 0
    witness: batch-norm-given-mean

  - id: batch-norm-rank
    ops: [FusedBatchNormV3]
    when: rank(x) != 4
    before: Takes only rank 4.
    after: Takes rank 5 too.
    changed_in: "2.4"
    fails: before
    inputs: An x of rank 5.
    certain: rank(x) == 5
    witness: batch-norm-rank

  - id: batch-norm-bfloat16
    ops: [FusedBatchNormV2, FusedBatchNormV3]
    when: T == bfloat16
    before: Lists a kernel for bfloat16 that only oneDNN can run.
    after: Runs bfloat16.
    changed_in: "2.14"
    fails: before
    device: cpu
    witness: batch-norm-bfloat16

  - id: batch-norm-frozen-gradient
    ops: [FusedBatchNormGrad]
    when: '!is_training'
    before: Gives the gradient of training, whatever is_training says.
    after: Treats the mean and variance as constants.
    changed_in: "1.4"
    fails: before
    witness: batch-norm-frozen-gradient
