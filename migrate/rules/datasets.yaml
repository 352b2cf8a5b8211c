# The versions of tf.data ops. Where an op may give its elements in any order,
# the fixed order of an older one is among those allowed.
format: 1

define:
  # -1 asks for tuning, which came with ModelDataset.
  calls(): choose(has_op("ModelDataset"), num_parallel_calls, Maximum(num_parallel_calls, 1))

rules:
  - id: parallel-map-dataset
    doc: Casts the number of calls for ParallelMapDataset.
    op: ParallelMapDatasetV2
    become: ParallelMapDataset(input_dataset, other_arguments, cast(calls(), int32))
    drop: [deterministic, use_unbounded_threadpool]

  - id: parallel-interleave-dataset
    doc: Uses V2, which has no settings for its buffers.
    op: [ParallelInterleaveDatasetV3, ParallelInterleaveDatasetV4]
    become: ParallelInterleaveDatasetV2(input_dataset, other_arguments, cycle_length, block_length, num_parallel_calls)
    drop: deterministic

  - id: interleave-dataset
    doc: Interleaves in one thread.
    op: ParallelInterleaveDatasetV2
    require:
      - that: value(cycle_length) > 0
        else: its cycle length depends on the machine
    become: InterleaveDataset(input_dataset, other_arguments, cycle_length, block_length)
    drop: sloppy

  - id: parallel-batch-dataset
    doc: Batches in one thread.
    op: ParallelBatchDataset
    become: BatchDatasetV2(input_dataset, batch_size, drop_remainder)
    drop: deterministic

  - id: batch-dataset
    doc: Uses the first version where the remainder is kept.
    op: BatchDatasetV2
    require: &keeps-remainder
      - that: "!value(drop_remainder)"
        else: the older op cannot drop the remainder
    become: BatchDataset(input_dataset, batch_size)
    drop: parallel_copy

  - id: padded-batch-dataset
    doc: Does the same for padded batches.
    op: PaddedBatchDatasetV2
    require: *keeps-remainder
    become: PaddedBatchDataset(input_dataset, batch_size, padded_shapes, padding_values)
    drop: parallel_copy

  - id: parse-example-dataset
    doc: Renames to the first version.
    rename:
      ParseExampleDatasetV2: ParseExampleDataset
    drop: deterministic

  - id: shuffle-dataset
    doc: Drops a seed generator that is only a stand-in, so that the seeds count.
    op: ShuffleDatasetV3
    require:
      - that: op_of(seed_generator) == "DummySeedGenerator"
        else: its seeds may come from a generator that it shares
    become: ShuffleDataset(input_dataset, buffer_size, seed, seed2)

  - id: cache-dataset
    doc: Drops a cache that is only a stand-in, so that the dataset keeps its own.
    op: CacheDatasetV2
    trigger: rejected || op_of(cache) == "DummyMemoryCache" && !has_op("DummyMemoryCache")
    require:
      - that: op_of(cache) == "DummyMemoryCache"
        else: it may share its cache
    become: CacheDataset(input_dataset, filename)

  - id: dummy-resource
    doc: Gives the handle of an empty stack in place of a stand-in, which nothing reads any more.
    op: [DummyMemoryCache, DummySeedGenerator]
    become: "StackV2{elem_type: float}(0)"

  - id: dataset-tuning
    doc: Uses Identity for an op that only tunes a pipeline.
    op: [FinalizeDataset, ModelDataset, OptimizeDatasetV2, OptionsDataset]
    become: Identity(input_dataset)
    drop: [algorithm, cpu_budget, has_captured_ref, metadata, optimization_configs, output_shapes, output_types, ram_budget, serialized_options]

  - id: fixed-length-record-dataset
    doc: Uses the first version where the files are not compressed.
    op: FixedLengthRecordDatasetV2
    require:
      - that: value(compression_type) == ""
        else: the older op cannot read compressed files
    become: FixedLengthRecordDataset(filenames, header_bytes, record_bytes, footer_bytes, buffer_size)

  - id: scan-dataset-device
    doc: Drops the choice of where a scan's function runs.
    op: ScanDataset
    when: "!use_default_device"
    become: "Self{use_default_device: true}(input_dataset, initial_state, other_arguments)"

  - id: anonymous-iterator
    doc: Renames to the first version, whose iterator lives as long as the session.
    rename:
      AnonymousIteratorV3: AnonymousIterator
    warn: Each iterator that the model makes now keeps its memory until the session ends.

  - id: experimental-dataset-names
    doc: Renames between the forms with and without Experimental. Releases 1.13 and 1.14 have only the first.
    when: original
    drop: use_default_device
    rename:
      DatasetCardinality: ExperimentalDatasetCardinality
      DenseToSparseBatchDataset: ExperimentalDenseToSparseBatchDataset
      GroupByReducerDataset: ExperimentalGroupByReducerDataset
      GroupByWindowDataset: ExperimentalGroupByWindowDataset
      IgnoreErrorsDataset: ExperimentalIgnoreErrorsDataset
      MapAndBatchDatasetV2: ExperimentalMapAndBatchDataset
      ScanDataset: ExperimentalScanDataset
      SlidingWindowDataset: ExperimentalSlidingWindowDataset
      TakeWhileDataset: ExperimentalTakeWhileDataset
      UnbatchDataset: ExperimentalUnbatchDataset
      UniqueDataset: ExperimentalUniqueDataset
      ExperimentalDenseToSparseBatchDataset: DenseToSparseBatchDataset
      ExperimentalGroupByReducerDataset: GroupByReducerDataset
      ExperimentalGroupByWindowDataset: GroupByWindowDataset
      ExperimentalMapAndBatchDataset: MapAndBatchDatasetV2
      ExperimentalScanDataset: ScanDataset
      ExperimentalUnbatchDataset: UnbatchDataset
