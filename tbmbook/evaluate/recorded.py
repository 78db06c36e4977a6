"""Reading the record: the scores and verdicts that `tbmbook record` wrote to `book/results/`."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from tbmbook import folders
from tbmbook.evaluate.claims import claim_id
from tbmbook.evaluate.record_plan import PIECES, Piece
from tbmbook.experiments.fit import label

SCORE_KEYS = ["data", "protocol", "profile", "model", "setting", "target", "horizon", "split"]
SCORE_KEYS += ["seed", "metric"]
RUN = ["data", "profile", "protocol"]
CLAIM_KEYS = ["data", "protocol", "profile", "claim", "target"]


def default_folder() -> Path:
    return folders.sources() / "book" / "results"


def read_table(path: Path) -> pd.DataFrame:
    """A `scores.csv` or a `claims.csv`. An empty name stays text, and an empty number is NaN."""
    numbers = {name: [""] for name in ("horizon", "value", "effect", "low", "high", "reported")}
    return pd.read_csv(path, keep_default_na=False, na_values=numbers)


class Record:
    """The pieces of the plan that a folder holds; by default, the book's own."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or default_folder()

    def holds(self, piece: Piece) -> bool:
        return (self.folder / piece.name / "run.json").is_file()

    def about(self, piece: Piece) -> dict[str, Any]:
        """The piece's `run.json`."""
        return json.loads((self.folder / piece.name / "run.json").read_text(encoding="utf-8"))

    def pieces(self, chapter: str | None = None) -> list[Piece]:
        return [p for p in PIECES if chapter in (None, p.chapter) and self.holds(p)]

    def scores(self, chapter: str) -> pd.DataFrame:
        """A chapter's recorded scores. Where two pieces have the same, the earlier one counts."""
        found = [read_table(self.folder / p.name / "scores.csv") for p in self.pieces(chapter)]
        return _joined(found, [*SCORE_KEYS, "value"]).drop_duplicates(SCORE_KEYS)

    def skill(self, chapter: str) -> pd.DataFrame:
        """Test MAE over persistence's, with a row for each label and a column for each `RUN`.

        The ratio is taken for each target and step, and then averaged. A model that lacks one of
        these, as a sweep's variant does, is left out.
        """
        rows = _labelled(self.scores(chapter).query("metric == 'MAE' and split == 'test'"))
        columns = {}
        for run, found in rows.groupby(RUN, sort=False):
            mae = found.pivot_table("value", "label", ["target", "horizon"], sort=False)
            columns[run] = (mae / mae.loc["persistence"]).dropna().mean(axis=1).drop("persistence")
        return pd.DataFrame(columns)

    def claims(self, chapter: str | None = None) -> pd.DataFrame:
        """The rows of every `claims.csv`, with the claim's `id` and the `reason` for no test.

        Where two pieces judge one claim on the same data, the earlier one counts.
        """
        found = []
        seen: set[tuple[str, ...]] = set()
        for piece in self.pieces(chapter):
            rows = read_table(self.folder / piece.name / "claims.csv")
            rows["id"] = list(map(claim_id, rows["claim"]))
            why = {tuple(key): reason for *key, reason in self.about(piece)["not_testable"]}
            rows["reason"] = [
                why.get(tuple(key), "") for key in rows[["protocol", "claim", "target"]].to_numpy()
            ]
            runs = list(map(tuple, rows[[*RUN, "id"]].to_numpy()))
            found.append(rows.loc[[run not in seen for run in runs]])
            seen |= set(runs)
        more = ["verdict", "effect", "low", "high", "reported", "id", "reason"]
        return _joined(found, CLAIM_KEYS + more)


def _joined(tables: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    filled = [table for table in tables if len(table)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame(columns=columns)


def _labelled(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(label=list(map(label, rows["model"], rows["setting"])))


def full_size(rows: pd.DataFrame, metric: str, split: str = "test") -> pd.DataFrame:
    """`mean_scores` of the runs that a chapter shows beside its own, each named in `run`."""
    found = mean_scores(rows.query("profile != 'quick'"), metric, split)
    names = map(", ".join, found[RUN].to_numpy())
    return found.assign(run=[f"recorded: {name}" for name in names])


def mean_scores(rows: pd.DataFrame, metric: str, split: str = "test") -> pd.DataFrame:
    """A `value` for each run, label and target: over all horizons, then as the mean of seeds."""
    rows = rows[(rows["metric"] == metric) & (rows["split"] == split)]
    power = 2 if metric == "RMSE" else 1
    keys = [*RUN, "model", "setting", "label", "target"]
    powers = _labelled(rows).assign(value=rows["value"] ** power)
    by_seed = powers.groupby([*keys, "seed"], sort=False)["value"].mean() ** (1 / power)
    return by_seed.groupby(keys, sort=False).mean().reset_index()
