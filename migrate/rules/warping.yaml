# Ops that sample an image between its pixels. Points are flat vectors of x and y.
format: 1

define:
  like(x, number): Fill(Shape(x), cast(number, dtype(x)))
  # A row of channels for each point, which is the outside value where it is not on the image.
  pixels(image, batch, y, x, outside): >-
    Gather(join(Reshape(image, list(count(Shape(image)[:3]), Shape(image)[3])), Fill(list(1, Shape(image)[3]), outside)),
      either(y >= 0 && y < cast(Shape(image)[1], dtype(y)) && x >= 0 && x < cast(Shape(image)[2], dtype(x)),
        (batch * Shape(image)[1] + int(y)) * Shape(image)[2] + int(x), count(Shape(image)[:3])))

  # C's round, which takes halves away from zero.
  nearest(x): Sign(x) * (Floor(Abs(x)) + cast(Abs(x) - Floor(Abs(x)) >= 0.5, float))
  # Dividing by a constant would be optimized into a product, which rounds otherwise.
  whole_times(x, period): Floor(cast(cast(x, double) / cast(period, double), float))
  clamped(x, n): Minimum(Maximum(x, 0), n - 1)
  mirrored_below(x, n): Select(x < -n, x + 2 * n, -x - 1)
  mirrored_above(x, n): Select(x >= n, 2 * n - x - 1, x)
  reflected(x, n): >-
    Select(x < 0, mirrored_below(2 * n * whole_times(-x, 2 * n) + x, n),
      Select(x > n - 1, mirrored_above(x - 2 * n * whole_times(x, 2 * n), n), x))
  wrapped(x, n): >-
    Select(x < 0, x + n * (whole_times(-x, Maximum(n - 1, 1)) + 1), Select(x > n - 1, x - n * whole_times(x, Maximum(n - 1, 1)), x))
  brought_in(x, n, mode): >-
    choose(mode == "CONSTANT", x, clamped(choose(mode == "REFLECT", reflected(x, n), choose(mode == "WRAP", wrapped(x, n), x)), n))
  coefficient(i): Reshape(Slice(transforms, list(0, i), list(-1, 1)), list(-1, 1, 1))
  linear(i): coefficient(i) * out_x + coefficient(i + 1) * out_y
  per_point(x): flat(x + Fill(grid, cast(0, dtype(x))))
  source_pixels(y, x): pixels(images, batch, y, x, outside)
  along_row(y): >-
    column(Floor(x) + 1 - x) * cast(source_pixels(y, Floor(x)), float) + column(x - Floor(x)) * cast(source_pixels(y, Floor(x) + 1), float)

  corner(down, right): pixels(data, batch, cast(top, float) + down, cast(left, float) + right, cast(0, T))

rules:
  - id: projective-transform-v2
    doc: Gives the op of tf.contrib the size of its input as the size of its result.
    op: ImageProjectiveTransform
    outputs: "ImageProjectiveTransformV2{interpolation: interpolation}(images, transforms, Shape(images)[1:3])"

  - id: projective-transform-addons
    doc: Uses TensorFlow's op in place of that of Addons.
    rename:
      Addons>ImageProjectiveTransformV2: ImageProjectiveTransformV2

  - id: projective-transform
    doc: Works out where each pixel comes from, and gathers it or blends its four neighbours.
    op: [ImageProjectiveTransformV2, ImageProjectiveTransformV3]
    require:
      - that: interpolation == "NEAREST" || interpolation == "BILINEAR"
        else: its interpolation is not known
      - that: fill_mode == "CONSTANT" || fill_mode == "REFLECT" || fill_mode == "WRAP" || fill_mode == "NEAREST"
        else: its fill mode is not known
    let:
      outside: cast(choose(op == "ImageProjectiveTransformV3", Reshape(fill_value, list()), 0), dtype)
      grid: join(Shape(images)[:1], output_shape)
      batch: per_point(Reshape(upto(grid[0]), list(-1, 1, 1)))
      out_y: column(cast(upto(grid[1]), float))
      out_x: cast(upto(grid[2]), float)
      projection: per_point(linear(6) + 1)
      x: brought_in(per_point(linear(0) + coefficient(2)) / projection, cast(Shape(images)[2], float), fill_mode)
      y: brought_in(per_point(linear(3) + coefficient(5)) / projection, cast(Shape(images)[1], float), fill_mode)
      sampled: >-
        choose(interpolation == "NEAREST", source_pixels(nearest(y), nearest(x)),
          cast(column(Floor(y) + 1 - y) * along_row(Floor(y)) + column(y - Floor(y)) * along_row(Floor(y) + 1), dtype))
    outputs: Reshape(Select(projection == 0, Fill(Shape(sampled), outside), sampled), join(grid, Shape(images)[3:]))

  - id: resampler
    doc: Blends the four neighbours of each point, with zeros around the image.
    op: [Resampler, Addons>Resampler]
    let:
      points: Reshape(warp, list(count(Shape(warp)[:-1]), 2))
      x: Slice(points, list(0, 0), list(-1, 1))
      y: Slice(points, list(0, 1), list(-1, 1))
      batch: upto(Size(x)) / Maximum(count(Shape(warp)[1:-1]), 1)
      left: Floor(flat(cast(x, float)))
      top: Floor(flat(cast(y, float)))
      dx: cast(column(left + 1), T) - x
      dy: cast(column(top + 1), T) - y
      blended: dx * dy * corner(0, 0) + (1 - dx) * (1 - dy) * corner(1, 1) + dx * (1 - dy) * corner(1, 0) + (1 - dx) * dy * corner(0, 1)
      near: x > -1 && y > -1 && x < cast(Shape(data)[2], T) && y < cast(Shape(data)[1], T)
    outputs: Reshape(Select(flat(near), blended, like(blended, 0)), join(Shape(warp)[:-1], Shape(data)[3:]))
