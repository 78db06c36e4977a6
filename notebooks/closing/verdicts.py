# %% [markdown]
# # The verdicts
#
# The three papers make 50 claims. This page gathers what became of each on other data, and then
# lists the places where the papers' own numbers disagree.
#
# *It trains nothing, and is the same at every profile. It reads the recorded runs, which
# [`tbmbook record`](../guide/record.md) makes by executing the chapters.*

# %% tags=["parameters"]
profile = "quick"

# %% tags=["hide-input"]
import inspect

import pandas as pd

from tbmbook.chapter import show, start, verdicts
from tbmbook.evaluate import overview, register
from tbmbook.evaluate.claims import kind
from tbmbook.evaluate.errata import ERRATA
from tbmbook.evaluate.record_plan import PIECES
from tbmbook.evaluate.recorded import Record
from tbmbook.plots.verdicts import MARKS, matrix
from tbmbook.publish.chapters import find

run = start("verdicts", globals())
record = Record()
runs, recorded = overview.verdicts(record), record.claims()
show.text(
    f"The record holds {len(record.pieces())} of its {len(PIECES)} planned runs. Those that it "
    "lacks are shown as *not made*, and nothing is filled in for them."
)

# %% [markdown]
# ## What an engineer should take from this
#
# The question that comes before all 50 is one that neither shield paper asks: does the network
# forecast better than assuming that nothing changes? Below 1, it does. The real drives, zj and hzw,
# have a row for each ring, so a step ahead is much longer than the papers' 20 mm. Only the
# simulated drive has their spacing.

# %% tags=["hide-input"]
reaches = {
    "1 ahead": overview.main_skill(record, "st_results", "st_comparison"),
    "1 to 6 ahead": overview.main_skill(
        record, "causal_forecast", "causal_ablations", "causal_comparison"
    ),
}
multiples = pd.concat(reaches)
if len(multiples):
    show.table(
        multiples,
        "Test MAE as a multiple of that of no change, taken for each deviation and step and then "
        "averaged.",
    )
verdicts.capped(record)

# %% [markdown]
# Read the two protocols apart. `strict` scores a forecast that could have been made at the time,
# against what was then measured. `published` is our reading of the papers' preprocessing, with a
# zero-phase filter that they neither state nor rule out. In it
# [the future leaks in](../foundations/leakage.ipynb). Whatever the figures on your own drive,
# three habits follow:
#
# - **Ask for "no change" and a linear model** beside any network, on the same rows.
# - **Ask what the forecast was scored against.** A filtered series is far easier than the shield.
# - **Ask how the rows were split,** and whether an input was computed from the answer.
#
# [A forecast to trust](../beyond/forecast.ipynb) shows what can be had with those habits kept.
#
# ## All claims at a glance

# %% tags=["hide-input"]
show.figure(
    matrix(runs),
    "Which claims carry over? Hollow marks are indicative: they rest on one seed or on narrow "
    "networks.",
    alt="A grid for each paper, with a column for each claim, a row for each data set, profile and "
    "protocol, and a mark for each verdict. The list below gives the same in words.",
)

# %% tags=["hide-input"]
lead = overview.leading(runs)
kinds = lead["verdict"].map(kind)
counts = pd.crosstab(lead["paper"], kinds).reindex(register.PAPERS)
counts = counts[[name for name in MARKS if name in counts]]
counts["of these, indicative"] = (kinds != lead["verdict"]).groupby(lead["paper"]).sum()
show.table(counts, "Claims by verdict, under strict, in each one's largest run on its first drive.")

# %% [markdown]
# [One rule](../guide/verdicts.md) turns each claim's intervals into a verdict. It is generous: one
# effect that holds, of however many, makes a claim hold *in part*, so read the count beside it.
# We do not have the authors' data, so *reversed* means that the effect pointed the other way on
# ours. It does not mean that they were wrong about theirs.
#
# ## The claims of ST-GC-GRU


# %% tags=["hide-input"]
def show_claims(paper: str) -> None:
    pages = register.pages()
    for page in dict.fromkeys(pages[claim.id] for claim in register.PAPERS[paper]):
        show.text(f"Tested in [{find(page.partition('/')[2]).title}](../{page}.ipynb)")
        for claim in register.PAPERS[paper]:
            if pages[claim.id] == page:
                verdicts.summary(claim, runs, recorded)


show_claims("ST-GC-GRU")

# %% [markdown]
# ## The claims of C-GCN-GRU

# %% tags=["hide-input"]
show_claims("C-GCN-GRU")

# %% [markdown]
# ## The claims of the Athens study

# %% tags=["hide-input"]
show_claims("Athens")

# %% [markdown]
# ## Where the printed numbers disagree
#
# These need no data: each follows from a paper's own tables, by the arithmetic that is shown. Most
# look like slips of the pen, and leave the paper's argument standing. They matter to whoever would
# build on the numbers.

# %% tags=["hide-input"]
for paper, checks in ERRATA.items():
    show.text(f"**{paper}**")
    for check in checks:
        show.table(check(), " ".join(inspect.getdoc(check).split()), digits=4)
run.finish()

# %% [markdown]
# ## Exercises
#
# **1.** How often does the protocol change the verdict?

# %% tags=["solution"]
made = runs[runs["verdict"] != overview.NOT_MADE]
made = made.assign(kind=made["verdict"].map(kind))
pairs = made.pivot(index=["id", "data", "profile"], columns="protocol", values="kind")
pairs = pairs.reindex(columns=["strict", "published"]).dropna()
show.table(
    pd.crosstab(pairs["strict"], pairs["published"]),
    "Runs of a claim, by their verdict under strict (rows) and under published (columns).",
)

# %% [markdown]
# **2.** Can a quick run be trusted? Set its verdicts against those at full size.

# %% tags=["solution"]
pairs = made.pivot(index=["id", "data", "protocol"], columns="profile", values="kind")
pairs = pairs.reindex(columns=["quick", "full"]).dropna()
same = (pairs["quick"] == pairs["full"]).sum()
show.text(f"The record has {len(pairs)} verdicts at both sizes, and {same} of them agree.")

# %% [markdown]
# For the verdicts on your own drive, build the book on it: `tbmbook build -p data drive.yml`. Each
# chapter then gives its own, beside the recorded ones.
