"""Migrates every model under a folder, as an Apache Beam pipeline.

    python migrate_on_beam.py models --to tf@1.15 --out-dir migrated --report reports/run [BEAM'S OPTIONS]

Each worker needs the opcompat package, and both folders mounted under the same paths.
"""
import argparse
import json
from pathlib import Path
from typing import Iterator, List

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions

import opcompat


def models_under(folder: Path) -> Iterator[str]:
    """Yields SavedModels, .meta files and frozen graphs, by their paths from the folder."""
    for path in sorted(folder.iterdir()):
        if (path / "saved_model.pb").exists() or (path / "saved_model.pbtxt").exists():
            yield path.name
        elif path.is_dir():
            yield from (f"{path.name}/{inner}" for inner in models_under(path))
        elif path.suffix in (".pb", ".pbtxt", ".meta"):
            yield path.name


def migrate(models: List[str], folder: str, to: str, out_dir: str) -> Iterator[str]:
    # Beam may run a bundle twice. With skip_done, the second run finds the first one's work.
    for report in opcompat.migrate_many(models, to, out_dir, skip_done=True, jobs=1, cwd=folder):
        yield json.dumps(report.json)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--to", required=True)
    parser.add_argument("--out-dir", type=Path, required=True)
    parser.add_argument("--report", required=True, help="the prefix of the report files, which opcompat summarize merges")
    args, beam_args = parser.parse_known_args()
    with beam.Pipeline(options=PipelineOptions(beam_args, save_main_session=True)) as pipeline:
        (
            pipeline
            | beam.Create(list(models_under(args.folder)))
            | beam.BatchElements(max_batch_size=16)
            | beam.FlatMap(migrate, str(args.folder.resolve()), args.to, str(args.out_dir.resolve()))
            | beam.io.WriteToText(args.report, file_name_suffix=".jsonl")
        )


if __name__ == "__main__":
    main()
