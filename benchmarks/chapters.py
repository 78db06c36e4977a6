"""Each chapter's time through `tbmbook run` and plain papermill, and the whole through `build`.

The data are a reader's own: CSV files, small and large, from seeds that the book does not use.
The profile is `smoke`, so the times are those of everything but long training, which has its own
benchmark. Every command starts with an empty cache. A chapter's peer is plain papermill, which
writes no page; the two run side by side, on a core each. A build's peer is papermill on the same
chapters, one after another.
"""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import pandas as pd

from tbmbook.data import penetration_log, settlement_survey, shield
from tbmbook.publish.chapters import Chapter, chapters
from tbmbook.publish.copies import write_copies

#: Rows of each kind of table. Large is about twice, sixteen and ten times the papers' tables.
SIZES = {
    "small": {"attitude": 700, "settlement": 61, "penetration": 300},
    "large": {"attitude": 30_000, "settlement": 1000, "penetration": 12_000},
}
SEED = 1000
BIN = Path(sys.executable).parent


def run(only: str) -> Iterator[dict[str, Any]]:
    with TemporaryDirectory() as scratch:
        copies = Path(scratch, "copies")
        write_copies(copies)
        for size, rows in SIZES.items():
            files = {kind: _write(kind, rows[kind], Path(scratch, size)) for kind in rows}
            serial = 0.0
            for chapter in chapters():
                if only in (case := f"{size}, {chapter.name}"):
                    given = ["-p", "profile", "smoke"] * ("profile" in chapter.defaults())
                    given += ["-p", "data", files[_kind(chapter)]] * ("data" in chapter.defaults())
                    copy = copies / f"{chapter.page}.ipynb"
                    commands = ["tbmbook", "run", chapter.name], ["papermill", copy, "out.ipynb"]
                    with ThreadPoolExecutor(2) as pool:
                        ours, plain = pool.map(_seconds, ([*words, *given] for words in commands))
                    serial += plain * (_kind(chapter) == "attitude")
                    yield _row(case, ours, plain)
            if only in f"{size}, ":  # a build takes one table, and leaves out the other kinds
                given = ["-p", "profile", "smoke", "-p", "data", files["attitude"]]
                yield _row(f"{size}, build", _seconds(["tbmbook", "build", *given]), serial)


def _write(kind: str, rows: int, folder: Path) -> Path:
    if kind == "attitude":
        table = shield.simulate(rows, "irregular", SEED).frame
    else:  # these simulators make a table of the paper's length, so several are joined
        simulate = {"settlement": settlement_survey, "penetration": penetration_log}[kind].simulate
        count = -(-rows // len(simulate().frame))
        table = pd.concat(simulate(seed=SEED + n).frame for n in range(count))[:rows]
        table = table.drop(columns=["ring", "time", "distance"], errors="ignore")
    folder.mkdir(exist_ok=True)
    table.to_csv(folder / f"{kind}.csv", index=False)
    return folder / f"{kind}.csv"


def _kind(chapter: Chapter) -> str:
    found = re.search(r'start\(.*kind="(\w+)"', chapter.path.read_text(encoding="utf-8"))
    return found[1] if found else "attitude"


def _seconds(command: list[Any]) -> float:
    program, *arguments = command
    with TemporaryDirectory() as empty:
        places = {"TBMBOOK_CACHE": empty, "TBMBOOK_OUT": empty, "JUPYTER_PREFER_ENV_PATH": "1"}
        places["OMP_NUM_THREADS"] = "1"
        start = perf_counter()
        done = subprocess.run(
            [BIN / program, *arguments], cwd=empty, env=os.environ | places, capture_output=True
        )
        if done.returncode:
            raise RuntimeError(f"{program} {arguments} failed:\n{done.stderr.decode()[-3000:]}")
        return perf_counter() - start


def _row(case: str, ours: float, plain: float) -> dict[str, Any]:
    return {
        **{"case": case, "peer": "papermill", "ratio": plain / ours},
        **{"seconds": ours, "peer_seconds": plain},
    }
