"""Run one benchmark: `python -m benchmarks NAME [--json] [--only TEXT]`.

A benchmark is a module with `run(only)`, which yields a row for each case and peer. `ratio` is
the peer's time or error over ours, so above 1 means that we are better.
"""

import argparse
import importlib
import json
import sys

import pandas as pd


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("name", choices=["training", "accuracy", "causal", "reading", "chapters"])
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    parser.add_argument("--only", default="", metavar="TEXT", help="cases whose name holds TEXT")
    arguments = parser.parse_args()

    rows = []
    for row in importlib.import_module(f"benchmarks.{arguments.name}").run(arguments.only):
        print(f"{row['case']} against {row['peer']}: {row['ratio']:.2f}", file=sys.stderr)
        rows.append(row)
    if not rows:
        parser.error(f"no case has {arguments.only!r} in its name")
    table = pd.DataFrame(rows).round(2).to_string(index=False)
    print(json.dumps(rows, indent=2) if arguments.json else table)


if __name__ == "__main__":
    main()
