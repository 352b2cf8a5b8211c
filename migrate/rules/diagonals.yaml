# The V2 and V3 matrix diagonal ops. Beyond the main diagonal, each becomes a
# gather from the input's last two axes, flattened, with the padding appended.
format: 1

define:
  join(a, b): ConcatV2(list(a, b), 0)
  is_main(k): is_constant(k) && (value(k) == 0 || value(k) == list(0) || value(k) == list(0, 0))
  is(x, n): is_constant(x) && value(x) == n
  bound(k, i): choose(rank(k) == 0, value(k), value(k)[i])
  flatten_from(x, axis): Reshape(x, join(Shape(x)[:axis], list(Prod(Shape(x)[axis:], 0))))
  # Gathers from the last axis of flat where inside holds, and pads elsewhere.
  pick(flat, inside, at, padding): >-
    GatherV2(ConcatV2(list(flat, Fill(join(Shape(flat)[:-1], list(1)), padding)), -1),
             cast(inside, int32) * at + cast(!inside, int32) * Shape(flat)[-1], Rank(flat) - 1)
  # Which diagonal each element of a matrix is on.
  offsets(rows, columns): Range(0, columns, 1) - ExpandDims(Range(0, rows, 1), 1)
  length(d, rows, columns): Minimum(rows + Minimum(d, 0), columns - Maximum(d, 0))
  # How far diagonal d is moved right in a row of the given width.
  shift(d, rows, columns, width, align): >-
    (width - length(d, rows, columns)) *
    (cast(d > 0, int32) * choose(align == "RIGHT_LEFT" || align == "RIGHT_RIGHT", 1, 0) +
     cast(d < 0, int32) * choose(align == "LEFT_RIGHT" || align == "RIGHT_RIGHT", 1, 0))
  # Where each element of a matrix is in the flattened diagonals.
  packed_at(d, high, rows, columns, width, align): >-
    (high - d) * width + Range(0, columns, 1) - Maximum(d, 0) + shift(d, rows, columns, width, align)
  or_else(given, other): Select(given == -1, other, given)

rules:
  - id: matrix-diag-main
    doc: Uses MatrixDiag for the main diagonal of a square of zeros.
    op: [MatrixDiagV2, MatrixDiagV3]
    when: is_main(k) && is(num_rows, -1) && is(num_cols, -1) && is(padding_value, 0)
    become: MatrixDiag(diagonal)
    drop: align

  - id: matrix-diag-band
    doc: Gathers any band, size, padding and alignment. k must be a constant.
    op: [MatrixDiagV2, MatrixDiagV3]
    let:
      aligned: choose(op == "MatrixDiagV2", "LEFT_LEFT", align)
      low: bound(k, 0)
      high: bound(k, -1)
      width: Shape(diagonal)[-1]
      least_rows: width - choose(high < 0, high, 0)
      least_columns: width + choose(low > 0, low, 0)
      square: Maximum(least_rows, least_columns)
      rows: or_else(num_rows, Select(num_cols == -1, square, least_rows))
      columns: or_else(num_cols, Select(num_rows == -1, square, least_columns))
      d: offsets(rows, columns)
    outputs: >-
      pick(flatten_from(diagonal, choose(low == high, -1, -2)), d >= low && d <= high,
           packed_at(d, high, rows, columns, width, aligned), padding_value)

  - id: matrix-diag-part-main
    doc: Uses MatrixDiagPart for the main diagonal.
    op: [MatrixDiagPartV2, MatrixDiagPartV3]
    when: is_main(k)
    become: MatrixDiagPart(input)
    drop: align

  - id: matrix-diag-part-band
    doc: Gathers any band, padding and alignment. k must be a constant.
    op: [MatrixDiagPartV2, MatrixDiagPartV3]
    let:
      aligned: choose(op == "MatrixDiagPartV2", "LEFT_LEFT", align)
      low: bound(k, 0)
      high: bound(k, -1)
      rows: Shape(input)[-2]
      columns: Shape(input)[-1]
      width: Minimum(rows + choose(high < 0, high, 0), columns - choose(low > 0, low, 0))
      d: choose(low == high, cast(low, int32), ExpandDims(Range(high, low - 1, -1), 1))
      step: Range(0, width, 1) - shift(d, rows, columns, width, aligned)
    outputs: >-
      pick(flatten_from(input, -2), step >= 0 && step < length(d, rows, columns),
           (step - Minimum(d, 0)) * columns + step + Maximum(d, 0), padding_value)

  - id: matrix-set-diag-main
    doc: Uses MatrixSetDiag for the main diagonal.
    op: [MatrixSetDiagV2, MatrixSetDiagV3]
    when: is_main(k)
    become: MatrixSetDiag(input, diagonal)
    drop: align

  - id: matrix-set-diag-band
    doc: Gathers each element from the input or from the new diagonals. k must be a constant.
    op: [MatrixSetDiagV2, MatrixSetDiagV3]
    let:
      aligned: choose(op == "MatrixSetDiagV2", "LEFT_LEFT", align)
      low: bound(k, 0)
      high: bound(k, -1)
      rows: Shape(input)[-2]
      columns: Shape(input)[-1]
      d: offsets(rows, columns)
      inside: cast(d >= low && d <= high, int32)
      own: Reshape(Range(0, rows * columns, 1), list(rows, columns))
      new: rows * columns + packed_at(d, high, rows, columns, Shape(diagonal)[-1], aligned)
      both: ConcatV2(list(flatten_from(input, -2), flatten_from(diagonal, choose(low == high, -1, -2))), -1)
    outputs: GatherV2(both, inside * new + (1 - inside) * own, Rank(both) - 1)
