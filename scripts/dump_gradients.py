#!/usr/bin/env python3
"""Lists the first release whose Python can differentiate each op, where that is not the oldest installed.

Usage: scripts/dump_gradients.py TF_DIR > internal/graphdef/behaviour/gradients.tsv

TF_DIR holds every release, as scripts/prove installs them. Their sources are only read.
"""

import re
import sys
from pathlib import Path

REGISTRATION = re.compile(r"""(?:RegisterGradient|NotDifferentiable|NoGradient)\(\s*["'](\w+)["']\s*\)""")


def line_of(environment: Path) -> tuple[int, int]:
    major, minor = environment.name[1:].split(".")[:2]
    return int(major), int(minor)


def registered(environment: Path) -> set[str]:
    sources = environment.glob("lib/python*/site-packages/tensorflow*/python/ops/**/*.py")
    return {op for path in sources if not path.name.startswith("gen_") for op in REGISTRATION.findall(path.read_text(errors="replace"))}


def main(tf_dir: Path) -> None:
    lines = dict(sorted((line_of(environment), environment) for environment in tf_dir.glob("e[0-9]*")))
    first: dict[str, tuple[int, int]] = {}
    for line, environment in lines.items():
        for op in registered(environment):
            first.setdefault(op, line)
    for op, (major, minor) in sorted(first.items()):
        if (major, minor) != min(lines):
            print(f"{op}\t{major}.{minor}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
