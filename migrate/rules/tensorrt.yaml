# The cache of engines that a SavedModel from TensorRT's converter fills as it loads.
# Where these ops cannot run, each engine has become a call (pass_tensorrt.go).
format: 1

rules:
  - id: tensorrt-cache
    doc: Gives the handle of an empty table in place of the cache of engines, which nothing reads.
    op: CreateTRTResourceHandle
    become: "HashTableV2{key_dtype: int64, value_dtype: int64, use_node_name_sharing: true}()"
    drop: resource_name

  - id: tensorrt-load
    doc: Loads no engines.
    op: InitializeTRTResource
    become: NoOp()
    drop: max_cached_engines_count
