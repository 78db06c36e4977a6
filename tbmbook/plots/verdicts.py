"""The one picture of all claims."""

import pandas as pd
from matplotlib.figure import Figure

from tbmbook.evaluate.claims import HOLDS, IN_PART, INCONCLUSIVE, NOT_TESTABLE, REVERSED, kind
from tbmbook.evaluate.overview import NOT_MADE
from tbmbook.plots.style import BLUE, GREEN, GREY, PURPLE, RED, panels

MIXED = "holds in part, reversed in part"
#: Shapes differ as well as colours.
MARKS = {
    HOLDS: ("o", GREEN, 8),
    IN_PART: ("D", BLUE, 6.5),
    MIXED: ("P", PURPLE, 8.5),
    INCONCLUSIVE: ("s", GREY, 6.5),
    REVERSED: ("v", RED, 8),
    NOT_TESTABLE: ("x", GREY, 5),
    NOT_MADE: (".", "#BBBBBB", 4),
}


def matrix(verdicts: pd.DataFrame) -> Figure:
    """A panel for each paper, with a mark for each claim and run, from `overview.verdicts`.

    An indicative verdict is hollow. A claim that no protocol touches stands in the `strict` row.
    """
    protocol = verdicts["protocol"].replace("none", "strict")
    table = verdicts.assign(run=verdicts["data"] + ", " + verdicts["profile"] + ", " + protocol)
    table = table.assign(second=protocol == "published")
    order = table.groupby(["paper", "data"], sort=False).ngroup()
    size = table["profile"].map({"quick": 0, "full": 1, "paper": 2})
    table = table.assign(order=order, size=size)
    papers = dict(list(table.groupby("paper", sort=False)))
    heights = [rows["run"].nunique() + 0.5 for rows in papers.values()]
    figure, axes = panels(len(papers), 1, 2.2 + 0.2 * sum(heights), height_ratios=heights)
    for panel, (paper, rows) in zip(axes, papers.items(), strict=True):
        claims = list(rows["id"].unique())
        runs = list(rows.sort_values(["order", "size", "second"])["run"].unique())
        for row in rows.itertuples():
            marker, colour, points = MARKS[MIXED if row.mixed else kind(row.verdict)]
            face = colour if kind(row.verdict) == row.verdict else "white"
            place = claims.index(row.id), runs.index(row.run)
            panel.plot(*place, marker, color=colour, mfc=face, ms=points, mew=1.3)
        panel.set_xticks(range(len(claims)), claims, fontsize=8)
        panel.set_yticks(range(len(runs)), runs, fontsize=8)
        panel.set(title=paper, xlim=(-0.6, len(claims) - 0.4), ylim=(len(runs) - 0.4, -0.6))
        panel.tick_params(length=0)
        panel.spines[:].set_visible(False)
    key = [
        axes[0].plot([], [], marker, color=colour, ms=points, mew=1.3)[0]
        for marker, colour, points in MARKS.values()
    ]
    figure.legend(key, list(MARKS), loc="outside upper center", ncols=4)
    return figure
