"""The record as one table: every claim's verdict in every run that the plan has for it."""

import pandas as pd

from tbmbook.evaluate import register
from tbmbook.evaluate.claims import IN_PART, REVERSED, kind
from tbmbook.evaluate.record_plan import PIECES
from tbmbook.evaluate.recorded import RUN, Record

NOT_MADE = "not made"
#: These claims' cells are tagged "sweep", so a piece without those cells does not judge them.
SWEPT = ("C6", "C7", "C16")


def verdicts(record: Record) -> pd.DataFrame:
    """`paper`, `id`, `data`, `profile`, `protocol`, `verdict`, `reason` and `mixed`.

    A claim is `mixed` if it holds in part while one of its effects is reversed. A planned run that
    the record lacks has one row, with the verdict "not made" and the protocol that it would be
    made under.
    """
    claims = record.claims()
    kinds = claims["verdict"].map(kind)
    runs = [claims[key] for key in ("id", *RUN)]
    mixed = (kinds == IN_PART) & (kinds == REVERSED).groupby(runs).transform("any")
    heads = claims.assign(mixed=mixed).drop_duplicates(["id", *RUN])
    made = dict(list(heads.groupby(["id", "data", "profile"], sort=False)))
    chapters = {name: page.partition("/")[2] for name, page in register.pages().items()}
    rows = []
    for paper, claims in register.PAPERS.items():
        for claim in claims:
            tag = "sweep" if claim.id in SWEPT else "main"
            planned = [p for p in PIECES if p.chapter == chapters[claim.id] and p.without != tag]
            for data, profile in dict.fromkeys((p.data, p.profile) for p in planned):
                found = made.get((claim.id, data, profile), heads[:0])
                cells = {r.protocol: (r.verdict, r.reason, r.mixed) for r in found.itertuples()}
                for piece in planned:
                    if (piece.data, piece.profile) == (data, profile) and not record.holds(piece):
                        protocol = piece.more.get("protocol", "strict")
                        cells.setdefault(protocol, (NOT_MADE, "", False))
                rows += [(paper, claim.id, data, profile, p, *cell) for p, cell in cells.items()]
    columns = ["paper", "id", *RUN, "verdict", "reason", "mixed"]
    return pd.DataFrame(rows, columns=columns)


def leading(table: pd.DataFrame) -> pd.DataFrame:
    """One row of `verdicts` for each claim: its first field drive's largest run, under `strict`.

    That drive is the plan's first for the claim, so no result has a say in the choice.
    """
    honest = table[table["protocol"] != "published"]
    first = honest[honest["data"] == honest.groupby("id")["data"].transform("first")]
    made = first[first["verdict"] != NOT_MADE].drop_duplicates("id", keep="last")
    return pd.concat([made, first]).drop_duplicates("id").sort_index()


def main_skill(record: Record, main: str, *others: str) -> pd.DataFrame:
    """`Record.skill` of a main result's models, with the runs that only the `others` have."""
    first = record.skill(main)
    tables = [first, *(record.skill(other).reindex(first.index) for other in others)]
    joined = pd.concat(tables, axis=1)
    return joined.loc[:, ~joined.columns.duplicated()]
