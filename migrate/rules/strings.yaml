# Strings.
format: 1

define:
  separators(where, text): Gather(list("", text), int(where))
  characters(strings): StringSplit(flat(strings), "")
  codes(single): "int(flat(DecodeRaw{out_type: uint8}(single)))"
  padding(width): choose(pad_width < 0 || pad_width > width - 1, width - 1, pad_width)

rules:
  - id: string-ngrams
    doc: Gathers the tokens and pads of each n-gram into a row, and joins that.
    op: StringNGrams
    trigger: rejected || differs("ngrams-empty-row")
    let:
      splits: int(data_splits)
      lengths: column(lengths_of(splits))
      # There is a kind of n-gram for each width, and a last one for a sequence that is too short for any.
      kinds: len(ngram_widths) + 1
      pads: each(i, kinds, choose(i < kinds - 1, padding(ngram_widths[i]), pad_width))
      regular: >-
        Maximum(lengths + each(i, kinds - 1, 2 * pads[i] - ngram_widths[i] + 1), 0) * int(Size(data) > 0)
      short: "int(lengths > 0 && Sum{keep_dims: true}(regular, 1) == 0) * choose(preserve_short_sequences, 1, 0)"
      counts: ConcatV2(list(regular, short), 1)
      widths: ConcatV2(list(ZerosLike(regular) + ngram_widths, lengths + 2 * pad_width), 1)
      starts: splits_of(flat(counts))
      group: rows_of(starts)
      row: column(group / kinds)
      width: Gather(flat(widths), group)
      slot: upto(Maximum(largest(width), 1))
      at: column(upto(starts[-1]) - Gather(starts, group) - Gather(pads, group % kinds)) + slot
      token: >-
        either(slot >= column(width), Size(data) + 2, either(at < 0, Size(data),
          either(at >= Gather(flat(lengths), row), Size(data) + 1, Gather(splits, row) + at)))
      tokens: Gather(join(flat(data), list(left_pad, right_pad, "")), token)
    outputs:
      - ReduceJoin(tokens + separators(slot + 1 < column(width), separator), 1)
      - cast(splits_of(Sum(counts, 1)), Tsplits)

  - id: unsorted-segment-join
    doc: Sorts the strings into a row for each segment, and joins that.
    op: UnsortedSegmentJoin
    let:
      ids: int(flat(segment_ids))
      inner: Shape(inputs)[Rank(segment_ids):]
      lengths: tally(ids, int(num_segments))
      slot: upto(Maximum(largest(lengths), 1))
      filled: slot < column(lengths)
      rows: join(Gather(Reshape(inputs, list(Size(ids), count(inner))), ascending(ids)), Fill(list(1, count(inner)), ""))
      tokens: Gather(rows, either(filled, column(splits_of(lengths)[:-1]) + slot, Size(ids)))
      # The kernel writes no separator while its result is still empty.
      begun: 'Cumsum{exclusive: true}(int(tokens != ""), 1) > 0'
    outputs: Reshape(ReduceJoin(separators(begun && ExpandDims(filled, 2), separator) + tokens, 1), join(list(int(num_segments)), inner))

  - id: string-length
    doc: Splits the strings into bytes and counts them, or only those that start a UTF-8 character.
    op: StringLength
    let:
      split: characters(input)
      counted: choose(unit == "BYTE", Fill(Shape(split.values), 1), int(codes(split.values) / 64 != 2))
    outputs: Reshape(UnsortedSegmentSum(counted, first_column(split.indices), Size(input)), Shape(input))

  - id: string-case
    doc: Splits the strings into bytes, replaces the ASCII letters, and joins them again.
    op: [StringLower, StringUpper]
    require:
      - that: encoding == ""
        else: older ops know nothing of the cases of Unicode
    let:
      split: characters(input)
      letter: codes(split.values) - choose(op == "StringLower", 65, 97)
      alphabet: characters(choose(op == "StringLower", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ")).values
      changed: Select(letter >= 0 && letter < 26, Gather(alphabet, letter % 26), split.values)
    outputs: Reshape(ReduceJoin(SparseToDense(split.indices, Maximum(split.shape, list(0, 1)), changed, ""), 1), Shape(input))
    drop: encoding

  - id: substr-from-the-start
    doc: Adds the length of the string to a negative position.
    op: Substr
    trigger: differs("substr-negative")
    when: unit == "BYTE"
    settles: substr-broadcast
    let:
      start: pos + cast(pos < 0, T) * cast(StringLength(input(0)), T)
    become: Self(BroadcastTo(input(0), Shape(start)), start, BroadcastTo(input(2), Shape(start)))

  - id: substr-broadcast
    doc: Broadcasts the strings and positions first, which releases before 2.11 do to another shape.
    op: Substr
    trigger: differs("substr-broadcast")
    when: target_before("substr-broadcast")
    let:
      shape: BroadcastArgs(Shape(input(0)), Shape(pos))
    become: Self(BroadcastTo(input(0), shape), BroadcastTo(pos, shape), BroadcastTo(input(2), shape))

  - id: csv-vector-defaults
    doc: Makes a vector of each default.
    op: DecodeCSV
    trigger: differs("csv-scalar-defaults")
    become: Self(records, each(i, len(record_defaults), flat(record_defaults[i])))

  - id: decode-raw-swap
    doc: Swaps the parts of big-endian complex numbers back.
    op: DecodeRaw
    trigger: differs("decode-raw-complex")
    let:
      swapped: Self(bytes)
      part: choose(out_type == complex64, float, double)
    outputs: "Complex{Tout: out_type}(Imag{Tout: part}(swapped), Real{Tout: part}(swapped))"
