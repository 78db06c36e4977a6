"""The `tbmbook` command. Each subcommand imports what it needs, so that `--help` is instant."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from tbmbook.errors import ChapterFailed, InputError


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        print(arguments.command(arguments))
    except InputError as error:
        print(f"tbmbook: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return 2
    except ChapterFailed as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\ntbmbook: interrupted. Finished fits are cached.", file=sys.stderr)
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tbmbook", description="Run and build the book on machine learning for tunnel boring."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    commands.add_parser("list", help="show the chapters and their parameters").set_defaults(
        command=_list
    )

    run = commands.add_parser("run", help="execute one chapter into a page and score files")
    run.add_argument("chapter", help="a chapter's name, or the path of a .py or .ipynb notebook")
    run.add_argument("--out", type=Path, metavar="DIR", help="default: _build/runs/CHAPTER")
    run.set_defaults(command=_run)

    build = commands.add_parser("build", help="execute the chapters and write DIR/html/index.html")
    build.add_argument("--out", type=Path, default="_build", metavar="DIR", help="default: _build")
    build.set_defaults(command=_build)

    for command in (run, build):
        command.add_argument(
            *("-p", "--parameter"),
            nargs=2,
            action="append",
            default=[],
            metavar=("NAME", "VALUE"),
            help="set a parameter, such as `-p data zj`; may be repeated",
        )

    inspect = commands.add_parser("inspect", help="show what is in a data file, and what is wrong")
    inspect.add_argument("path", help="a table, a folder of ring files, a description or a source")
    inspect.add_argument("--json", action="store_true", help="print JSON")
    inspect.add_argument("--write", metavar="FILE.yml", help="write a description of the data")
    inspect.set_defaults(command=_inspect)

    init = commands.add_parser("init", help="write the chapters as notebooks to edit")
    init.add_argument("folder", type=Path, metavar="DIR")
    init.set_defaults(command=_init)

    record = commands.add_parser("record", help="make the recorded runs that are missing")
    mode = record.add_mutually_exclusive_group()
    mode.add_argument("--check", action="store_true", help="refit a sample, and compare")
    mode.add_argument("--list", action="store_true", help="show which pieces are held")
    record.add_argument(
        "--only", action="append", metavar="TEXT", help="a piece's name, or a part of several"
    )
    record.add_argument("--out", type=Path, metavar="DIR", help="default: book/results")
    record.set_defaults(command=_record)
    return parser


def _list(arguments: argparse.Namespace) -> str:
    from tbmbook.publish.chapters import chapters

    return "\n".join(
        f"{chapter.name}: {chapter.title}\n    "
        + " ".join(f"{name}={value}" for name, value in chapter.defaults().items())
        for chapter in chapters()
    )


def _run(arguments: argparse.Namespace) -> str:
    from tbmbook.publish.chapters import find
    from tbmbook.publish.execute import run_chapter

    chapter = find(arguments.chapter)
    out = arguments.out or Path("_build", "runs", chapter.name)
    return f"Wrote {run_chapter(chapter, dict(arguments.parameter), out)}"


def _build(arguments: argparse.Namespace) -> str:
    from tbmbook.publish.site import build

    return f"Wrote {build(dict(arguments.parameter), arguments.out)}"


def _init(arguments: argparse.Namespace) -> str:
    from tbmbook.publish.copies import write_copies

    return f"Wrote {write_copies(arguments.folder)} notebooks in {arguments.folder}"


def _record(arguments: argparse.Namespace) -> str:
    from tbmbook.evaluate.recorded import Record
    from tbmbook.publish import record, record_check

    kept, pieces = Record(arguments.out), record.chosen(arguments.only)
    if arguments.list:
        return record.listing(kept, pieces)
    if arguments.check:
        sample = [piece.name for piece in pieces] if arguments.only else record_check.SAMPLE
        return record_check.check(kept, pieces, sample)
    made = record.make(kept, pieces)
    held = sum(map(kept.holds, pieces))
    return f"Made {len(made)} pieces. {kept.folder} holds {held} of {len(pieces)}."


def _inspect(arguments: argparse.Namespace) -> str:
    from tbmbook.data.inspection import command

    return command(arguments.path, arguments.json, arguments.write)
