"""Making the record: execute each piece of the plan that it does not hold yet."""

import hashlib
import json
import platform
import subprocess
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tbmbook import folders
from tbmbook.errors import InputError, unknown
from tbmbook.evaluate.record_plan import PIECES, Piece
from tbmbook.evaluate.recorded import SCORE_KEYS, Record, read_table
from tbmbook.experiments.devices import native_bfloat16, resolve
from tbmbook.files import replacing
from tbmbook.publish.chapters import find
from tbmbook.publish.execute import check_writable, execute
from tbmbook.publish.executed import say

#: Predictions hold measured values, which may not be passed on, so they are never recorded.
TABLES = ("scores.csv", "claims.csv")


def chosen(only: Iterable[str]) -> list[Piece]:
    """The pieces that these texts pick, in the texts' order; all for no text.

    A piece's whole name picks it alone. Any other text picks those whose name holds it.
    """
    found: dict[str, Piece] = {}
    for text in only or [""]:
        if not (matches := {piece.name: piece for piece in PIECES if text in piece.name}):
            raise unknown("piece", text, [piece.name for piece in PIECES])
        found |= {text: matches[text]} if text in matches else matches
    return list(found.values())


def listing(record: Record, pieces: Iterable[Piece]) -> str:
    return "\n".join(f"{p.step}  {p.name:50}{_state(record, p)}" for p in pieces)


def _state(record: Record, piece: Piece) -> str:
    if record.holds(piece):
        return "held"
    return "not made: needs a GPU" if piece.needs_gpu and resolve("auto") == "cpu" else "not made"


def make(record: Record, pieces: Iterable[Piece]) -> list[Piece]:
    """Make the pieces that are missing and can be made here, and return them.

    A piece appears whole or not at all, so the work can be stopped and taken up again.
    """
    if record.folder.is_relative_to(folders.PACKAGE):
        raise InputError("This is an installed copy of the book. Name a folder with --out.")
    check_writable(record.folder)
    missing = [piece for piece in pieces if _state(record, piece) == "not made"]
    for piece in missing:
        say(f"{piece.name}: executing")
        place, commit = record.folder / piece.name, _commit()
        with TemporaryDirectory() as results:
            about = run_piece(piece, Path(results))
            scores = read_table(Path(results, "scores.csv")).drop_duplicates(SCORE_KEYS)
            tables = scores, read_table(Path(results, "claims.csv"))
        place.mkdir(parents=True, exist_ok=True)
        for name, table in zip(TABLES, tables, strict=True):
            table.to_csv(place / name, index=False, float_format="%.6g", lineterminator="\n")
        about |= {"commit": commit, "machine": machine(), "checksums": checksums(place)}
        with replacing(place / "run.json") as scratch:  # last, for it marks the piece as held
            scratch.write_text(json.dumps(about, indent=1, ensure_ascii=False) + "\n", "utf-8")
    return missing


def run_piece(piece: Piece, results: Path, fewer: Mapping[str, Any] = {}) -> dict[str, Any]:
    """Execute a piece into `results`, perhaps with `fewer` targets or seeds. Returns `run.json`."""
    chapter = find(piece.chapter)
    skip = {"solution", piece.without} if piece.without else {"solution"}
    fewer = {name: value for name, value in fewer.items() if name in chapter.defaults()}
    execute(chapter, chapter.accept(piece.parameters | fewer), results, skip)
    return json.loads((results / "run.json").read_text(encoding="utf-8"))


def checksums(place: Path) -> dict[str, str]:
    """Of each table's text, whatever line endings a checkout has given it."""
    texts = {name: (place / name).read_text(encoding="utf-8") for name in TABLES}
    return {name: hashlib.sha256(text.encode()).hexdigest() for name, text in texts.items()}


def machine() -> dict[str, Any]:
    """What decides the rounding of a fit, beside the versions and the device."""
    import torch

    return {
        "system": f"{platform.system()} {platform.machine()}",
        "instructions": torch.backends.cpu.get_cpu_capability(),
        "bfloat16": native_bfloat16(resolve("auto")),
    }


def _commit() -> str | None:
    """The checkout's commit, marked if the code differs from it; None without a checkout."""

    def git(*words: str) -> str:
        done = subprocess.run(["git", *words], cwd=folders.sources(), capture_output=True)
        return done.stdout.decode().strip()

    with suppress(OSError):
        if (folders.sources() / ".git").exists():
            changed = git("status", "--porcelain", "--", "tbmbook", "notebooks")
            return git("rev-parse", "HEAD") + (" with changes" if changed else "")
    return None
