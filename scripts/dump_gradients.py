#!/usr/bin/env python3
"""Records the ops that a release's Python can differentiate, and that of the release before it cannot.

Usage, from the project's root: scripts/dump_gradients.py TF_DIR PREVIOUS RELEASE

It updates internal/graphdef/behaviour/gradients.tsv, which has the first line with a gradient
for each such op. Both releases are in TF_DIR, and their sources are only read.
"""

import re
import sys
from pathlib import Path

TABLE = Path("internal/graphdef/behaviour/gradients.tsv")
REGISTRATION = re.compile(r"""(?:RegisterGradient|NotDifferentiable|NoGradient)\(\s*["'](\w+)["']\s*\)""")


def registered(environment: Path) -> set[str]:
    sources = environment.glob("lib/python*/site-packages/tensorflow*/python/ops/**/*.py")
    ops = {op for path in sources if not path.name.startswith("gen_") for op in REGISTRATION.findall(path.read_text(errors="replace"))}
    if not ops:
        sys.exit(f"{environment} registers no gradient. Either TensorFlow is not installed there, or it has moved python/ops")
    return ops


def main(tf_dir: str, previous: str, release: str) -> None:
    line = release.rpartition(".")[0]
    gained = registered(Path(tf_dir, "e" + release)) - registered(Path(tf_dir, "e" + previous))
    # Another patch of this line may be on record, and an op that lost its gradient for a while keeps its first line.
    others = {op: first for op, first in map(str.split, TABLE.read_text().splitlines()) if first != line}
    first = {**dict.fromkeys(gained, line), **others}
    TABLE.write_text("".join(f"{op}\t{first[op]}\n" for op in sorted(first)))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
