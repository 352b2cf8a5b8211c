"""Finds what changed between TensorFlow's releases under a fixed signature. docs/models/behaviours.md describes it.

Run it with the Python of the newest release: TF_DIR/e2.22.0/bin/python scripts/sweep/sweep.py TF_DIR find
"""

import argparse
import random
import re
import sys
from pathlib import Path
from typing import TypeVar

import audit
import changes
import early
import generate
import patterns
import suites
import ways
import witness
from releases import Case, Installed

T = TypeVar("T")
ANCHORS = ["1.3", "1.10", "1.15", "2.4", "2.22"]
WAY_ANCHORS = ["1.15", "2.4", "2.9", "2.12", "2.15", "2.19", "2.22"]


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tf_dir", type=Path, metavar="TF_DIR", help="has e<release>/bin/python for each release")
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache/opcompat-sweep/answers.db", help="where outcomes are kept")
    corpus = argparse.ArgumentParser(add_help=False)
    corpus.add_argument("--suite", type=Path, nargs="+", default=[], help="files of recorded graphs")
    corpus.add_argument("--only", default="", metavar="REGEXP", help="the ops, and the names of recorded graphs, to take")
    corpus.add_argument("--patterns", action="store_true", help="generate the optimizer's patterns, and not single ops")
    corpus.add_argument("--sample", type=int, metavar="N", help="take N graphs of each suite, and N generated ones")
    corpus.add_argument("--seed", type=int, default=0, help="chooses the sample")
    modes = parser.add_subparsers(dest="mode", required=True)
    mode = modes.add_parser("find", parents=[corpus], help="report the releases at which each op changes")
    mode.add_argument("--anchors", nargs="+", default=ANCHORS, metavar="RELEASE", help="the releases that run every graph")
    mode.add_argument("--examples", type=int, default=2, metavar="N", help="how many graphs to show of each change")
    mode = modes.add_parser("ways", parents=[corpus], help="report where the optimizer or oneDNN changes what a release does")
    mode.add_argument("--in", dest="releases", nargs="+", default=WAY_ANCHORS, metavar="RELEASE")
    mode.add_argument("--examples", type=int, default=2, metavar="N", help="how many graphs to show of each fault")
    modes.add_parser("early", help="run the witnesses in the wheels before 1.3, and record where they differ from 1.3")
    mode = modes.add_parser("witness", help="run the witnesses that are new, and all in a release that is new, and record the outcomes")
    mode.add_argument("--again", metavar="RELEASE", help="run this release even if its line is on record, as for a new patch")
    mode = modes.add_parser("audit", parents=[corpus], help="migrate the graphs, and exit 1 if one then fails or differs with no caveat")
    mode.add_argument("opcompat", type=Path, metavar="OPCOMPAT")
    mode.add_argument("--from", dest="source", metavar="RELEASE", help="also take the generated graphs, as made by this release")
    mode.add_argument("--to", nargs="+", required=True, metavar="RELEASE")
    mode.add_argument("--all", action="store_true", help="also list the refusals and caveats")
    return parser.parse_args()


def sample(args: argparse.Namespace, items: list[T]) -> list[T]:
    return items if args.sample is None else random.Random(args.seed).sample(items, min(args.sample, len(items)))


def recorded(args: argparse.Namespace, path: Path) -> list[suites.Recorded]:
    return sample(args, [one for one in suites.read(path) if re.search(args.only, one.case.name)])


def generated(args: argparse.Namespace, installed: Installed) -> list[Case]:
    return sample(args, list((patterns.cases if args.patterns else generate.cases)(installed.newest, re.compile(args.only).search)))


def all_cases(args: argparse.Namespace, installed: Installed) -> list[Case]:
    cases = generated(args, installed) + [one.case for path in args.suite for one in recorded(args, path)]
    if not cases:
        sys.exit("sweep: --only matches no op, pattern or recorded graph")
    return cases


def run_find(args: argparse.Namespace, installed: Installed) -> bool:
    changes.report(changes.find(installed, all_cases(args, installed), [installed.named(name) for name in args.anchors]), args.examples)
    return True


def run_ways(args: argparse.Namespace, installed: Installed) -> bool:
    ways.report(installed, all_cases(args, installed), [installed.named(name) for name in args.releases], args.examples)
    return True


def run_audit(args: argparse.Namespace, installed: Installed) -> bool:
    targets = [installed.named(name) for name in args.to]
    corpora: list[tuple[str, list[suites.Recorded], list[str]]] = [(path.name, recorded(args, path), []) for path in args.suite]
    if args.source:
        source = installed.named(args.source)
        corpora.append(
            (f"made by {source.line}", audit.record(installed, source, generated(args, installed)), ["--from", "tf@" + source.line])
        )
    corpora = [corpus for corpus in corpora if corpus[1]]
    if not corpora:
        sys.exit("sweep: there is no graph to migrate. Give --suite or --from, and check --only")
    passed = [
        audit.report(f"{title} on {target.line}", audit.audit(installed, args.opcompat, graphs, target, flags), args.all)
        for target in targets
        for title, graphs, flags in corpora
    ]
    return all(passed)


def main() -> int:
    args = parse()
    installed = Installed(args.tf_dir, args.cache)
    try:
        if args.mode == "early":
            early.record(installed)
            return 0
        if args.mode == "witness":
            witness.record(installed, installed.named(args.again) if args.again else None)
            return 0
        return 0 if {"find": run_find, "ways": run_ways, "audit": run_audit}[args.mode](args, installed) else 1
    finally:
        installed.close()


if __name__ == "__main__":
    sys.exit(main())
