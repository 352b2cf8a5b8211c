# Families whose handles change from a string to a resource. The ops that share
# a handle change together: when one of them must, or with --modernize.
format: 1

rules:
  - id: tensor-array
    doc: Moves both old TensorArray families to V3.
    handles: [handle, grad_handle]
    rename:
      TensorArray: TensorArrayV3
      TensorArrayV2: TensorArrayV3
      TensorArrayClose: TensorArrayCloseV3
      TensorArrayCloseV2: TensorArrayCloseV3
      TensorArrayConcat: TensorArrayConcatV3
      TensorArrayConcatV2: TensorArrayConcatV3
      TensorArrayGather: TensorArrayGatherV3
      TensorArrayGatherV2: TensorArrayGatherV3
      TensorArrayGrad: TensorArrayGradV3
      TensorArrayGradV2: TensorArrayGradV3
      TensorArrayRead: TensorArrayReadV3
      TensorArrayReadV2: TensorArrayReadV3
      TensorArrayScatter: TensorArrayScatterV3
      TensorArrayScatterV2: TensorArrayScatterV3
      TensorArraySize: TensorArraySizeV3
      TensorArraySizeV2: TensorArraySizeV3
      TensorArraySplit: TensorArraySplitV3
      TensorArraySplitV2: TensorArraySplitV3
      TensorArrayWrite: TensorArrayWriteV3
      TensorArrayWriteV2: TensorArrayWriteV3

  - id: tensor-array-pack
    doc: Gathers every index.
    op: TensorArrayPack
    handles: handle
    become: TensorArrayGatherV3(handle, Range(0, TensorArraySizeV3(handle, flow_in), 1), flow_in)

  - id: tensor-array-unpack
    doc: Scatters to every index.
    op: TensorArrayUnpack
    handles: handle
    become: TensorArrayScatterV3(handle, Range(0, Shape(value)[0], 1), value, flow_in)

  - id: reader
    doc: Moves readers to V2, and with them the queues that they read from.
    handles: [reader_handle, queue_handle]
    rename:
      FixedLengthRecordReader: FixedLengthRecordReaderV2
      IdentityReader: IdentityReaderV2
      TFRecordReader: TFRecordReaderV2
      TextLineReader: TextLineReaderV2
      WholeFileReader: WholeFileReaderV2
      ReaderNumRecordsProduced: ReaderNumRecordsProducedV2
      ReaderNumWorkUnitsCompleted: ReaderNumWorkUnitsCompletedV2
      ReaderRead: ReaderReadV2
      ReaderReadUpTo: ReaderReadUpToV2
      ReaderReset: ReaderResetV2
      ReaderRestoreState: ReaderRestoreStateV2
      ReaderSerializeState: ReaderSerializeStateV2

  - id: queue
    doc: Moves queues to V2.
    handles: handle
    rename:
      FIFOQueue: FIFOQueueV2
      PaddingFIFOQueue: PaddingFIFOQueueV2
      PriorityQueue: PriorityQueueV2
      RandomShuffleQueue: RandomShuffleQueueV2
      QueueClose: QueueCloseV2
      QueueDequeue: QueueDequeueV2
      QueueDequeueMany: QueueDequeueManyV2
      QueueDequeueUpTo: QueueDequeueUpToV2
      QueueEnqueue: QueueEnqueueV2
      QueueEnqueueMany: QueueEnqueueManyV2
      QueueIsClosed: QueueIsClosedV2
      QueueSize: QueueSizeV2

  - id: fake-queue
    doc: Passes on the resource that FakeQueue dressed up as a ref.
    op: FakeQueue
    handles: handle
    outputs: resource

  - id: stack
    doc: Uses StackV2, without a limit on its size.
    op: Stack
    handles: handle
    become: StackV2(-1)

  - id: stack-ops
    doc: Moves the ops on a stack to V2.
    handles: handle
    rename:
      StackClose: StackCloseV2
      StackPop: StackPopV2
      StackPush: StackPushV2

  - id: lookup-table
    doc: Moves lookup tables to V2.
    handles: table_handle
    rename:
      HashTable: HashTableV2
      MutableHashTable: MutableHashTableV2
      MutableHashTableOfTensors: MutableHashTableOfTensorsV2
      InitializeTable: InitializeTableV2
      InitializeTableFromTextFile: InitializeTableFromTextFileV2
      LookupTableExport: LookupTableExportV2
      LookupTableFind: LookupTableFindV2
      LookupTableImport: LookupTableImportV2
      LookupTableInsert: LookupTableInsertV2
      LookupTableSize: LookupTableSizeV2

  - id: no-dense-hash-table
    op: MutableDenseHashTable
    handles: table_handle
    refuse: MutableDenseHashTableV2 needs a second key that never occurs in the data, and the graph does not say which that is.

  - id: accumulator
    doc: Moves conditional accumulators to their Resource forms.
    handles: handle
    rename:
      ConditionalAccumulator: ResourceConditionalAccumulator
      AccumulatorApplyGradient: ResourceAccumulatorApplyGradient
      AccumulatorNumAccumulated: ResourceAccumulatorNumAccumulated
      AccumulatorSetGlobalStep: ResourceAccumulatorSetGlobalStep
      AccumulatorTakeGradient: ResourceAccumulatorTakeGradient
