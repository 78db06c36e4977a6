# %% [markdown]
# # How well does ST-GC-GRU forecast?
#
# The paper forecasts all four deviations one row ahead, with errors of a few tenths of a
# millimetre. We train the same network, and ask how it compares with assuming that nothing changes.
#
# *Covers section 3.3, Tables 9 and 10 and Figures 1, 4 and 11 to 15 of the ST-GC-GRU paper.*

# %% tags=["parameters"]
data = "simulated"
profile = "quick"
protocol = "strict"
targets = None
seeds = None
device = "auto"
window = 3
cutoff = 0.2
phase = "zero"
tolerance = 50.0

# %%
import numpy as np
import pandas as pd

from tbmbook import plots
from tbmbook.chapter import show, start, tables
from tbmbook.evaluate import reported, st_claims
from tbmbook.evaluate.carry_over import by_input_range
from tbmbook.evaluate.intervals import interval
from tbmbook.experiments.fit import BASELINES, Model
from tbmbook.models.recurrent import GRUForecaster
from tbmbook.models.shape import Shape
from tbmbook.models.st_gc_gru import STGCGRU
from tbmbook.plots import forecasts, schematics

run = start("st_results", globals())
drive = run.drive

# %% [markdown]
# ## The model
#
# The paper's network sees three rows of 15 operating variables and of the deviation. It adds the
# deviation's [trend and residual](decomposition.ipynb), treats all 54 numbers as the nodes of
# [a graph](st_graph.ipynb), and passes the nodes through two [GRU layers](st_training.ipynb) to one
# output.

# %% tags=["hide-input"]
show.figure(
    schematics.st_gc_gru(Shape(window=3, variables=16, horizon=1)),
    "What happens to a window on its way to a forecast? The sizes are the paper's.",
    alt="Five stages from the top down: the window, decomposition, a graph convolution, two GRU "
    "layers and two dense layers, each with the shape of its output and its number of weights.",
)

# %%
show.source(STGCGRU.forward)

# %% [markdown]
# Each deviation gets a network of its own. Beside it stand two baselines that the paper does not
# have: *persistence*, which repeats the last value, and a *linear* fit to the deviation's own last
# rows. All are run under [both protocols](../foundations/preprocessing.ipynb), and so is the
# paper's plain GRU at the larger profiles.

# %%
sizes = run.profile.sized(hidden=128, dense=64, dropout=0.2)
networks = [Model("ST-GC-GRU", STGCGRU, sizes | run.profile.sized(channels=32))]
if profile in ("full", "paper"):
    networks.append(Model("GRU", GRUForecaster, sizes | {"flatten": True}))

results = run.train(run.plan([*networks, *BASELINES], run.targets, run.protocols))
errors = results.errors(protocol)
*inputs, first = results.outcomes[0].fit.task.columns
show.text(f"The {len(inputs)} operating inputs for {show.literal(first)}: {show.listed(inputs)}.")

# %% [markdown]
# ## Forecast and measurement
#
# First the picture that the paper shows: the forecasts over the whole test stretch.

# %% tags=["hide-input"]
show.figure(
    forecasts.traces(errors, drive, ["ST-GC-GRU"]),
    f"Does the forecast follow the test rows? Protocol: {protocol}.",
    alt="For each target, the series over the test rows with the forecast drawn on top of it.",
)

# %% [markdown]
# A network that forecasts *levels* has a weakness that persistence lacks. It learns to copy the
# last value only over the range that it was trained on, and its gates saturate beyond. A drive
# that wanders somewhere new (a shaded area above) can then give an error of many millimetres,
# however well the network trained.
# [A later chapter](../beyond/forecast.ipynb) tries a repair: forecasting the *change*.

# %% tags=["hide-input"]
outside = st_claims.outside_training(errors)
novelty = {}
for target in run.targets:
    rows, fitted = errors.of("ST-GC-GRU", target), results.select("ST-GC-GRU", target, protocol)
    novelty[drive.label(target)] = {
        "% of test rows outside": 100 * outside(rows).mean(),
        "MAE inside": rows["error"][~outside(rows)].abs().mean(),
        "MAE outside": rows["error"][outside(rows)].abs().mean(),
        "fits converged": f"{sum(o.converged for o in fitted)} of {len(fitted)}",
    }
show.table(
    pd.DataFrame.from_dict(novelty, orient="index"),
    f"Does the target leave its training range, and what does that cost? Protocol: {protocol}.",
)
if lost := [name for name, found in novelty.items() if found["% of test rows outside"] > 50]:
    show.text(
        f"Most test rows of **{show.listed(lost)}** lie outside the training range. Bear that in "
        "mind below: the network's scores there measure how it extrapolates, and little else."
    )

# %% [markdown]
# The operating variables can wander too, and that is easier to miss, for no trace shows them. To
# see what it costs, we forecast the test rows again with each input clipped to its training range.
# Try it on a real drive too, with `-p data zj`, and look at the vertical deviations.

# %% tags=["hide-input"]
strayed = {}
for target in run.targets:
    seeded = map(by_input_range, results.select("ST-GC-GRU", target, protocol))
    strayed[drive.label(target)] = pd.DataFrame(seeded).mean()
show.table(
    pd.DataFrame(strayed).T,
    f"Does any input leave its training range, and what does that cost? Protocol: {protocol}. "
    "Clipping is a diagnosis here, and no other score on this page uses it.",
)

# %% [markdown]
# Within the training range, almost any forecast looks right over the whole stretch, for one row is
# too narrow to see. A forecast is useful only if it moves *before* the series does, so we enlarge
# forty rows and add persistence, which is always one row late.

# %% tags=["hide-input"]
figure, panels = plots.grid(len(run.targets))
for axes, target in zip(panels, run.targets, strict=True):
    forecasts.trace(axes, errors, target, ["ST-GC-GRU", "persistence"], rows=slice(-40, None))
    axes.set(xlabel=f"{drive.step}s bored at the origin", ylabel=drive.label(target))
plots.legend_above(figure)
show.figure(
    figure,
    "Up close, does the forecast lead the series or trail it? These are the last test rows.",
    alt="For each target, forty rows of the series with the forecasts of both models.",
)

# %% [markdown]
# ## Scores
#
# The paper's scores come from another drive, so their size cannot be expected to carry over. What
# can be compared is each model with the baselines under the same protocol.

# %% tags=["hide-input"]
for metric in ("MAE", "RMSE"):
    printed = reported.scores("stgcgru", metric, 9)
    show.table(tables.scores(results, metric, drive, printed), tables.caption(results, metric))

# %% tags=["hide-input"]
show.figure(
    forecasts.skill(results),
    "Does the network beat no change? Lines are 95% intervals, paired over the test rows.",
    alt="For each target and protocol, dots with intervals for the network's and the linear "
    "model's error as a multiple of persistence's.",
)
show.text(tables.against(results, "ST-GC-GRU", "persistence"))
show.text(tables.against(results, "ST-GC-GRU", "linear"))

# %% [markdown]
# One thing favours the fitted models. Under `strict` their inputs have had spikes repaired, while
# persistence repeats whatever was measured. Repeating the *repaired* value shows what that buys.

# %% tags=["hide-input"]
cleaning = {}
for outcome in results.select("persistence", protocol="strict"):
    task = outcome.fit.task
    then = task.truth[task.ahead("test")]
    cleaning[drive.label(task.target)] = {
        "as measured": np.abs(outcome.forecasts() - then).mean(),
        "repaired": np.abs(task.unscale(task.windows("test")[:, -1, -1:]) - then).mean(),
    }
show.table(pd.DataFrame(cleaning), "Test MAE of repeating the last value, under strict.")

# %% [markdown]
# ## Are large deviations harder?
#
# The paper finds that its error on VDH nearly triples when the deviation exceeds 40 mm, just where
# a forecast matters most. We sort the test rows by the size of the deviation, with the bounds at
# 40% and 80% of the tolerance (of the largest value, for targets that are not in mm).
# If persistence's error grows as well, those rows are simply rougher.

# %%
in_mm = [drive.units.get(target) == "mm" for target in run.targets]
scale = tolerance if any(in_mm) else errors.table["measured"].abs().max()
near, far = 0.4 * scale, 0.8 * scale
bands = {
    f"under {near:g}": lambda rows: rows["measured"].abs() < near,
    f"{near:g} to {far:g}": lambda rows: rows["measured"].abs().between(near, far),
    f"over {far:g}": lambda rows: rows["measured"].abs() > far,
}

# %% tags=["hide-input"]
show.figure(
    forecasts.by_subset(errors, drive, ["ST-GC-GRU", "persistence"], bands, "RMSE"),
    "Does the error grow with the size of the deviation? A band with no test rows has no bar.",
    alt="For each target, bars of the network's and persistence's RMSE in three bands of size.",
)

# %% [markdown]
# ## Errors against the tolerance
#
# An engineer wants the error in millimetres, against the tolerance, and wants to know the bad
# cases as well as the mean. This table always uses the `strict` forecasts, since only they are
# scored against what the guidance system measured.

# %%
honest = results.errors("strict")
misses = {target: honest.of("ST-GC-GRU", target)["error"].abs() for target in run.targets}
summary = pd.DataFrame(
    {
        "MAE": {target: miss.mean() for target, miss in misses.items()},
        "95% are below": {target: miss.quantile(0.95) for target, miss in misses.items()},
        "largest": {target: miss.max() for target, miss in misses.items()},
    }
)
summary["MAE, % of tolerance"] = (100 * summary["MAE"] / tolerance).where(in_mm)
show.table(summary.rename(drive.label), f"ST-GC-GRU's errors. The tolerance is {tolerance:g} mm.")

# %% [markdown]
# The paper's own version of this table, its Table 10, is alarming: a mean error of 52 mm on HDT,
# more than the whole tolerance. We think that this does the model an injustice. It takes the
# scores of Table 9 to be on the scale from 0 to 1, and multiplies them by each deviation's range.

# %%
table_9 = reported.scores("stgcgru", "RMSE", 9).iloc[0].drop("average")
table_10 = reported.scores("stgcgru", "RMSE", 10).iloc[0]
spans = reported.scores("stgcgru", "range", 10).iloc[0]
spread = reported.table("statistics", "stgcgru", 3)["std"].tail(4).set_axis(table_9.index)
check = {
    "Table 9 RMSE": table_9,
    "× range": table_9 * spans,
    "Table 10 RMSE": table_10,
    "standard deviation of the series": spread,
}
show.table(pd.DataFrame(check).T, "Where does the paper's Table 10 come from?", digits=4)

# %% tags=["hide-input"]
best_size = reported.scores("stgcgru", "MSE", 7, by="setting")["average"].min()
show.text(
    f"Read that way, the model would be worse than a constant on {(table_10 > spread).sum()} of "
    f"the 4 targets, though the paper finds a close fit. And its Table 7 prints an MSE of "
    f"{best_size:.2g}, which we take to be scaled; a scaled Table 9 would imply "
    f"{(table_9**2).mean():.2g}. So Table 9 is very likely in millimetres already, and this book "
    "reads it so."
)

# %% [markdown]
# ## Verdicts
#
# Each claim has one test, and [one rule](../guide/verdicts.md) turns its intervals into a verdict.
# A claim that fails on our data is not thereby refuted on the authors'.

# %%
run.judge([st_claims.s13, st_claims.s14, st_claims.s18], results, drive)
run.finish()

# %% [markdown]
# ## Where we had to choose
#
# - **18 variables.** The paper lists 15 inputs and the target, yet counts 18. We take the other
#   two to be the target's trend and residual, which gives its 54 nodes.
# - **The GRU steps through the nodes**, as the shapes in the paper's Table 8 show, oldest row first
#   and the deviation last. [The ablations](st_ablations.ipynb) try stepping through time.
# - **Dropout** sits between the GRU layers, and ELU acts on the last layer's output.
# - **Size and schedule.** `quick` uses a quarter of the paper's widths, and `quick` and `full` a
#   faster schedule; `-p profile paper` uses every setting as printed.
#
# ## Key ideas
#
# - A trace that hugs the series proves little. Enlarge it, and draw persistence too.
# - An error can be small against the tolerance and still be no better than assuming no change.
# - Check that the inputs, and not only the target, stay within what the network was trained on.
# - Compare scores only within one protocol: the two ask different questions.
#
# ## Exercises
#
# **1.** Score the `published` forecasts against what was *measured*, and not against the filtered
# series. How much of their accuracy is left?

# %% tags=["solution"]
rescored = {}
for outcome in results.select("ST-GC-GRU", protocol="published"):
    task = outcome.fit.task
    rescored[drive.label(task.target), f"seed {outcome.fit.seed}"] = {
        "against filtered": np.abs(outcome.forecasts() - task.truth[task.ahead("test")]).mean(),
        "against measured": np.abs(outcome.forecasts() - task.measured[task.ahead("test")]).mean(),
    }
show.table(pd.DataFrame(rescored).T, "Test MAE. The inputs have still seen the future.")

# %% [markdown]
# **2.** When the deviation moves, how often does the forecast get the *direction* right? A coin
# would score 50%.


# %% tags=["solution"]
def right_way(rows: pd.DataFrame) -> pd.Series:
    return (rows["predicted"] - rows["last"]) * (rows["measured"] - rows["last"]) > 0


def moved(rows: pd.DataFrame) -> pd.Series:
    return rows["measured"] != rows["last"]


hits = {t: interval(100 * honest.mean(right_way, "ST-GC-GRU", t, moved)) for t in run.targets}
show.table(pd.DataFrame(hits, index=["% right", "low", "high"]).T, "Direction, under strict.")

# %% [markdown]
# To train and score it on your own drive: `tbmbook run st_results -p data drive.yml`.
