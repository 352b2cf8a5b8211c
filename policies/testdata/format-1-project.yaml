# The keys of policy format 1 that describe a project. Later releases must read
# this file as it is.
version: 1
registry: cc:src/ops
tags:
  prefix: release-
  after: 1.10
  any_branch: true
cc:
  tensorflow: 2.10
  define: [GOOGLE_CUDA, 'Rate()="rate: float"']
  undefine: [INTEL_MKL]
  skip: ["Debug*"]
