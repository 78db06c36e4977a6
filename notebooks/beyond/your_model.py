# %% [markdown]
# # A model of your own
#
# You have an idea that might beat the papers' networks. Write it here in fifteen lines, and this
# chapter trains it, checks that it does not look ahead, and ranks it among the book's models.
#
# *Goes beyond the papers. All scores are under the `strict` protocol.*

# %% tags=["parameters"]
data = "simulated"
profile = "quick"
targets = None
seeds = None
device = "auto"
window = 3
horizon = 1

# %%
import numpy as np
import pandas as pd
import torch
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from torch import nn

from tbmbook import plots
from tbmbook.chapter import rivals, show, start, tables
from tbmbook.chapter.causal_study import Study
from tbmbook.data.shield import simulate
from tbmbook.evaluate import look_ahead
from tbmbook.evaluate.results import Results
from tbmbook.evaluate.standings import standings
from tbmbook.experiments.fit import BASELINES, PERSISTENCE, Model, Outcome
from tbmbook.experiments.runner import run_jobs
from tbmbook.models.shape import Shape
from tbmbook.plots import forecasts
from tbmbook.preprocess import Preprocessing

run = start("your_model", globals())
drive, target = run.drive, run.sweep_targets[0]

# %% [markdown]
# ## Write it
#
# For a copy of this page to edit, run `tbmbook init mine` and open `mine/beyond/your_model.ipynb`
# ([more on that](../guide/studying.md)). A model is a class or a function that takes a `Shape`,
# with the `window`, the number of `variables` and the `horizon`, and gives one of two things:
#
# | | It is given | It returns |
# |---|---|---|
# | a `torch.nn.Module` | `(batch, window, variables)` | `(batch, horizon)` |
# | a scikit-learn regressor | `(batch, window * variables)` | what it was fitted to |
#
# Rows run from the oldest to the newest, and the target is the last variable, so the very last
# number of a window is the latest deviation. Everything is scaled so that the training rows lie
# between 0 and 1; the library turns forecasts back into the target's unit.
#
# Here is an idea to start from. The papers' networks spend their effort on learning to copy the
# last value. This one is handed that value, and learns only the *change*.


# %%
class Drift(nn.Module):
    """The last value, plus a change that a small network reads from the window."""

    def __init__(self, shape: Shape, hidden: int = 16) -> None:
        super().__init__()
        self.change = nn.Sequential(
            nn.Linear(shape.window * shape.variables, hidden),
            nn.Tanh(),
            nn.Linear(hidden, shape.horizon),
        )

    def forward(self, windows: torch.Tensor) -> torch.Tensor:
        last = windows[:, -1:]
        seen = torch.cat([10 * windows.diff(dim=1), last - 0.5], dim=1)  # changes are small
        return last[:, :, -1] + 0.01 * self.change(seen.flatten(1))


# %% [markdown]
# A scikit-learn regressor is shorter still. Give each of your models a name in the list `mine`, and
# the rest of the page follows. Leave a class named `Drift` in place, for a later section borrows
# it.


# %%
def ridge(shape: Shape) -> Pipeline:
    """A linear fit to the whole window, operating variables and all."""
    return make_pipeline(StandardScaler(), RidgeCV(np.logspace(-2, 3, 6)))


mine = [Model("Drift", Drift, {"hidden": 16}), Model("ridge", ridge)]

# %% [markdown]
# ## Check it
#
# A forecast made at row $t$ may depend on nothing after row $t$. That can be tested without reading
# the model's code. Pick an origin, garble every reading after it, and do everything again:
# cleaning, scaling, building, an epoch of training, forecasting. If any forecast up to that origin
# moves, the future has reached it. We try three origins, on the first target.


# %%
def checked(models: list[Model]) -> list[Model]:
    """Show the check's findings, and return the models that pass."""
    found = look_ahead.check(models, drive, target, run.preprocessing, run.device)
    show.table(found, f"How far do earlier forecasts of {drive.label(target)} move?")
    return [model for model in models if found.loc[model.label, "verdict"] == look_ahead.PASSES]


entrants = checked(mine)
if barred := [model.label for model in mine if model not in entrants]:
    show.text(f"**Left out of the ranking:** {show.listed(barred)}.")

# %% [markdown]
# ## Train it and rank it
#
# Your models now meet [ST-GC-GRU and its seven rivals](../st_gc_gru/st_comparison.ipynb) and the
# two plain baselines, on the same rows and the same schedule. Every fit is cached under a hash of
# its data, settings and *code*. Run the cell twice and the second time nothing trains; change a
# line of `Drift` and only `Drift` trains again.

# %%
field = [*entrants, *rivals.one_step(run.profile).values(), *BASELINES]
results = run.train(run.plan(field))
league = {split: standings(results.errors("strict", split)) for split in ("validation", "test")}

# %% tags=["hide-input"]
order = league["validation"].index
figure, panels = plots.panels(1, 2, 1.0 + 0.25 * len(field), sharex=True, sharey=True)
for axes, (split, table) in zip(panels, league.items(), strict=True):
    forecasts.intervals(axes, table.loc[order].reset_index(names="label"), 1)
    axes.set_title(f"{split.capitalize()} rows")
for name in panels[0].get_yticklabels():
    name.set_fontweight("bold" if name.get_text() in [m.label for m in mine] else "normal")
if league["test"]["value"].max() > 10:
    axes.set_xscale("log")
figure.supxlabel("MAE as a multiple of persistence's (dashed line); lower is better")
show.figure(
    figure,
    f"Where do your models, in bold, stand on {', '.join(run.sweep_targets)}? Lines are 95% "
    "intervals.",
    alt="Dots with intervals for each model's error, on the validation rows and on the test rows.",
)

# %% [markdown]
# While you work on a model, **look at the left panel only**. Whoever tries twenty ideas and keeps
# the one with the best test score has fitted the test rows by hand, and no check can see that.
#
# A place in a table is itself an estimate. We resample stretches of the test rows, the same ones
# for every model, and rank the models afresh each time.

# %% tags=["hide-input"]
places = {
    row.Index: {
        "place": show.number(row.place, 1),
        "could be": f"{show.number(row.best, 1)} to {show.number(row.worst, 1)}",
        "MAE over persistence's": show.with_interval(row.value, row.low, row.high),
    }
    for row in league["test"].itertuples()
}
show.table(pd.DataFrame(places).T, "The ranking on the test rows, with 95% intervals.")
tables.show_recorded_skill("your_model", [model.label for model in field if model not in mine])

# %% [markdown]
# Two intervals can overlap though one model is better on nearly every stretch, because hard
# stretches are hard for both. So compare two models by their *paired* difference. Your strongest
# rival is chosen on the validation rows.

# %%
strongest = league["validation"].index.drop([model.label for model in entrants])[0]
for model in entrants:
    for rival in dict.fromkeys([strongest, "ST-GC-GRU", "persistence"]):
        show.text(tables.against(results, model.label, rival))
run.finish()

# %% [markdown]
# ## Would the check catch a cheat?
#
# A check that cannot fail is worth nothing, so we plant three faults. Windows are forecast in
# batches, in the order of advance, and the *next* window ends with this window's answer. `Peek`
# simply takes it. The other two are slips that anyone might make.


# %%
class Peek(Drift):
    def forward(self, windows: torch.Tensor) -> torch.Tensor:
        following = torch.cat([windows[1:], windows[-1:]])
        return following[:, -1, -1:] + 0 * super().forward(windows)  # the network is for show


class CentredOnBatch(Drift):
    def forward(self, windows: torch.Tensor) -> torch.Tensor:
        centre = windows.mean(dim=0) - 0.5  # over the batch, later windows included
        return super().forward(windows - centre) + centre[-1, -1]


class TunedOnDrive(Drift):
    def forward(self, windows: torch.Tensor) -> torch.Tensor:
        trend = drive.frame[target].diff().mean() / drive.frame[target].std()  # test rows too
        return super().forward(windows) + 0.1 * trend


# %% [markdown]
# First their scores after one epoch, which we keep out of the score files.

# %%
cheats = [Model(build.__name__, build) for build in (Peek, CentredOnBatch, TunedOnDrive)]
planned = run.plan([*cheats, PERSISTENCE], [target], training=look_ahead.BRIEF)
fits = [fit for fit in planned if fit.seed == run.seeds[0]]
tempting = standings(Results(map(Outcome, fits, run_jobs(fits, workers=1))).errors("strict"))
show.table(tempting[["value", "low", "high"]], "Test MAE as a multiple of persistence's.")

# %% [markdown]
# A score far below all others should raise an eyebrow. But a leak need not improve the score at
# all, and then only the check will find it.

# %%
slipped = [model.label for model in checked(cheats)]
caught = f"The check stops **{len(cheats) - len(slipped)} of the {len(cheats)}**."
show.text(f"{caught} It misses {show.listed(slipped)}." if slipped else caught)

# %% [markdown]
# A pass is evidence and not proof. The check cannot see a number that you worked out from the whole
# drive in an earlier cell, or a file that your model opens for itself. Let a model learn only from
# the windows that it is given.
#
# ## Key ideas
#
# - A model is a few lines. The splits, the baselines and the intervals are what make its score mean
#   something.
# - Look-ahead can be tested: change the future, and the past forecasts must stay put.
# - Choose on validation rows, compare in pairs, and read a place together with its range.
#
# ## Exercises
#
# **1.** The check covers the preprocessing as well as the model. What does it say of the book's own
# GRU under [the `published` protocol](../foundations/leakage.ipynb)? Does a causal
# filter mend that?

# %% tags=["solution"]
gru = rivals.one_step(run.profile)["GRU"]
ways = {
    "strict": Preprocessing("strict"),
    "published": Preprocessing("published"),
    "published, causal filter": Preprocessing("published", phase="causal"),
}
found = {name: look_ahead.check([gru], drive, target, how).iloc[0] for name, how in ways.items()}
show.table(pd.DataFrame(found).T, "Besides the filter, outlier limits and scaling use all rows.")

# %% [markdown]
# **2.** Your models take their sizes from `shape`, so they can enter the second paper's contest as
# they are. Rank them against [C-GCN-GRU](../c_gcn_gru/causal_forecast.ipynb), six rows ahead from
# the last thirty.

# %% tags=["solution"]
further = run.train(rivals.six_steps(Study(run), [*entrants, *BASELINES], [target]))
table = standings(further.errors("strict"))[["place", "value", "low", "high"]]
show.table(table, "Test MAE over six steps, as a multiple of persistence's.")

# %% [markdown]
# **3.** By default `nn.GRU` takes its *first* axis for time. Forget `batch_first=True`, and it runs
# along the batch. Predict the check's verdict on that slip, with and without `bidirectional`.


# %% tags=["solution"]
class WrongAxis(nn.Module):
    def __init__(self, shape: Shape, both_ways: bool) -> None:
        super().__init__()
        self.recurrent = nn.GRU(shape.variables, 4, bidirectional=both_ways)
        self.head = nn.Linear(8 if both_ways else 4, shape.horizon)

    def forward(self, windows: torch.Tensor) -> torch.Tensor:
        return self.head(self.recurrent(windows)[0][:, -1])


slips = [Model("WrongAxis", WrongAxis, {"both_ways": b}, f"both_ways={b}") for b in (False, True)]
show.table(look_ahead.check(slips, simulate(400), "VDH"), "On a short simulated drive, in mm.")
show.text("Run forwards, it reads only *earlier* windows. That is a bug, but it is no look-ahead.")

# %% [markdown]
# To rank your edited copy on your own drive:
# `tbmbook run mine/beyond/your_model.ipynb -p data drive.yml`.
