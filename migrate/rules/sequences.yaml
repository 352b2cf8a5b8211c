# Ops that run along a sequence. A rule cannot add a loop, so these take steps of
# doubling length: as many as the sequence needs, or 31 where its length is not known.
format: 1

define:
  reached(stride, length): stride >= choose(length < 0, 2147483647, length)

  # For each place, where its beam was that many steps earlier, or later for the last
  # step. Each round composes the jumps of two neighbouring spans.
  traced(jumps, stride): choose(reached(stride, dim(parent_ids, 0)), jumps, traced(Gather(jumps, base + Gather(jumps, later(stride))), 2 * stride))
  later(stride): place + Minimum(stride, steps - time) * per_step

  log_add(a, b): Select(Maximum(a, b) < lowest(dtype(a)), Maximum(a, b), Log1p(Exp(Minimum(a, b) - Maximum(a, b))) + Maximum(a, b))
  # Moves the rows down, and lets in minus infinity.
  delayed(rows, stride): join(Fill(list(Minimum(stride, Shape(rows)[0]), Shape(rows)[1]), Log(cast(0, dtype(rows)))), rows)[:Shape(rows)[0]]
  scanned(rows, stride): choose(reached(stride, length), rows, scanned(log_add(delayed(rows, stride), rows), 2 * stride))
  turned(rows, backwards): choose(backwards, ReverseV2(rows, list(0)), rows)

rules:
  - id: gather-tree
    doc: Traces each beam back through its parents with gathers, and ends it at its first end token.
    op: [GatherTree, Addons>GatherTree]
    let:
      steps: Shape(step_ids)[0]
      beams: Maximum(Shape(step_ids)[2], 1)
      per_step: count(Shape(step_ids)[1:])
      # One more step, in which each beam is its own parent, ends every trace.
      place: upto((steps + 1) * per_step)
      time: place / Maximum(per_step, 1)
      beam: place % beams
      base: place - beam
      length: Minimum(Gather(max_sequence_lengths, place % Maximum(per_step, 1) / beams), steps)
      parents: Gather(join(flat(parent_ids), Fill(list(per_step), 0)), later(1))
      chosen: (base + traced(either(time + 1 < length, parents, beam), 1))[:Size(step_ids)]
      tokens: Reshape(either((time < length)[:Size(step_ids)], Gather(flat(step_ids), chosen), end_token), Shape(step_ids))
    outputs: either(Cumsum(int(tokens == end_token), 0) > 0, end_token, tokens)

  - id: cumulative-logsumexp
    doc: Adds up, in log space, spans of doubling length.
    op: CumulativeLogsumexp
    let:
      length: choose(is_constant(axis), dim(x, value(axis)), -1)
      at: int(axis) % Rank(x)
      sizes: list(count(Shape(x)[:at]), Shape(x)[at], count(Shape(x)[at + 1:]))
      wide: choose(T == double, x, cast(x, float))
      rows: turned(Reshape(Transpose(Reshape(wide, sizes), list(1, 0, 2)), list(sizes[1], sizes[0] * sizes[2])), reverse)
      sums: turned(scanned(choose(exclusive, delayed(rows, 1), rows), 1), reverse)
    outputs: cast(Reshape(Transpose(Reshape(sums, list(sizes[1], sizes[0], sizes[2])), list(1, 0, 2)), Shape(x)), T)

  - id: no-cudnn
    op: [CudnnRNN, CudnnRNNV2, CudnnRNNV3]
    refuse: Only cuDNN knows how its weights are laid out, unless the graph puts them together for one layer, as Keras does. Load them into the matching LSTM or GRU layer of Keras, and export that.
