# A rule file of format 1 that uses every key. It must open in every release.
format: 1

define:
  diameter(r): 2 * r + 1

rules:
  - id: blur-size
    doc: BlurV2 takes the width of the window.
    op: Blur
    when: radius > 0
    require:
      - that: radius < 100
        else: BlurV2 takes no window that wide
    rename: BlurV2
    attrs:
      size: diameter(radius)
    warn: BlurV2 is slower.

  - id: blur-nothing
    op: [Blur]
    trigger: rejected && radius == 0
    let:
      same: image
    outputs: [same]
    drop: [radius]

  - id: sharpen
    op: Sharpen
    become: "BlurV2{size: -1}(image)"

  - id: pool
    handles: handle
    rename:
      Pool: PoolV2

  - id: no-smudge
    op: Smudge
    refuse: Smudge is random.
