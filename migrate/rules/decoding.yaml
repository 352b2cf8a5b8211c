# Image files.
format: 1

define:
  # Every decoder runs. Those that the file is not for get an image of one pixel.
  or_pixel(test, pixel): Select(test, contents, pixel)
  gif_pixel(): '"GIF89a\x01\x00\x01\x00\x80\x00\x00\x00\x00\x00\xff\xff\xff,\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02D\x01\x00;"'
  png_pixel(): >-
    "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x01\x00\x00\x00\x01\x08\x00\x00\x00\x00:~\x9bU\x00\x00\x00\nIDATx\x9cc`\x00\x00\x00\x02\x00\x01H\xaf\xa4q\x00\x00\x00\x00IEND\xaeB`\x82"
  bmp_pixel(): >-
    "BM\x22\x00\x00\x00\x00\x00\x00\x00\x1e\x00\x00\x00\x28\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00\x01\x00\x18\x00\x00\x00\x00\x00"
  starts(magic, length): Substr(contents, 0, length) == magic
  # One of two tensors, whose shapes may differ.
  one_or_other(test, a, b): >-
    Reshape(join(flat(a)[:Size(a) * int(test)], flat(b)[:Size(b) * int(!test)]),
      join(Shape(a)[:Rank(a) * int(test)], Shape(b)[:Rank(b) * int(!test)]))
  bmp_field(at): "DecodeRaw{out_type: int32}(Substr(bmp_file, at, 4))[0]"
  widened(image): >-
    choose(dtype == uint8, image, choose(dtype == uint16, cast(int(image) * 256, uint16), cast(image, float) * (1.0 / 255)))

rules:
  - id: decode-image
    doc: Tells the format from the first bytes, and takes the result of that decoder. A BMP is read byte by byte, since the old op keeps the channels of its first file.
    op: DecodeImage
    may_fail: DecodeImage now reads BMP, GIF, JPEG and PNG only, and fails on a WebP or JPEG XL file.
    let:
      is_gif: starts("GIF8", 4)
      is_bmp: starts("BM", 2)
      is_jpeg: starts("\xff\xd8\xff", 3)
      frames: DecodeGif(or_pixel(is_gif, gif_pixel()))
      gif: choose(expand_animations, frames, frames[0])

      bmp_file: or_pixel(is_bmp, bmp_pixel())
      width: bmp_field(18)
      height: bmp_field(22)
      depth: bmp_field(26) / 65536 / 8
      # Rows run upwards unless the height is negative, and are padded to four bytes.
      rows: either(height < 0, upto(Abs(height)), height - 1 - upto(Abs(height))) * ((width * depth + 3) / 4 * 4)
      channel: upto(choose(channels == 0, depth, channels))
      within: either(depth == 1, 0, either(channel == 3, 3, 2 - channel))
      at: Reshape(rows, list(-1, 1, 1)) + column(upto(width) * depth) + within + bmp_field(10)
      # An alpha channel that the file lacks is the byte 255, put after its end.
      bytes: 'DecodeRaw{out_type: uint8}(bmp_file + "\xff")'
      bmp: Gather(bytes, either(channel == 3 && depth < 4, Size(bytes) - 1, at))

      # DecodePng reads JPEG too, but not into 16 bits.
      eight_bits: "DecodePng{channels: channels}(or_pixel(choose(dtype == uint8, !is_gif && !is_bmp, is_jpeg), png_pixel()))"
      narrow: widened(one_or_other(is_gif, gif, one_or_other(is_bmp, bmp, eight_bits)))
      is_png: '!is_gif && !is_bmp && !is_jpeg'
      png: "DecodePng{channels: channels, dtype: uint16}(or_pixel(is_png, png_pixel()))"
      image: choose(dtype == uint8, narrow, one_or_other(is_png, choose(dtype == uint16, png, cast(png, float) * (1.0 / 65535)), narrow))
    # The last Reshape tells the target's shape inference what it knew of the result.
    outputs: choose(expand_animations, image, Reshape(image, each(i, 3, choose(i == 2 && channels > 0, channels, Shape(image)[i]))))
