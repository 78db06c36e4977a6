# %% [markdown]
# # How the future leaks in
#
# Can preprocessing alone make a forecast look accurate? We first "predict" a series that nobody
# can predict, then find out why it worked, and measure each such hazard on this run's data.
#
# *Concerns the preprocessing and scoring of both shield papers. They leave several steps open, so
# this chapter shows what can happen, not what the authors did.*

# %% tags=["parameters"]
data = "simulated"
profile = "quick"
targets = None
cutoff = 0.2

# %%
import numpy as np
import pandas as pd
import torch
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.neighbors import KNeighborsRegressor

from tbmbook import metrics, plots
from tbmbook.chapter import show, start, tables
from tbmbook.evaluate.intervals import interval, resample_counts
from tbmbook.experiments.fit import BASELINES
from tbmbook.models.decomposition import decompose
from tbmbook.preprocess.filtering import butterworth
from tbmbook.preprocess.outliers import three_sigma
from tbmbook.preprocess.scaling import MinMax

run = start("leakage", globals())
drive, target = run.drive, run.targets[0]

# %% [markdown]
# ## A forecast that is too good
#
# A random walk takes independent steps, here with a standard deviation of 1 mm. Its next step
# has nothing to do with its past, so no forecast can have an RMSE below 1 mm except by luck.
#
# Our model is the simplest there is: least squares on the last few rows, fitted on the first 80%
# of the series and tested on the rest.


# %%
def errors(inputs: np.ndarray, outcome: np.ndarray, lags: int = 3) -> np.ndarray:
    """Test errors of a linear forecast of `outcome` from the last `lags` rows of `inputs`."""
    windows = sliding_window_view(inputs[:-1], lags, axis=0).reshape(len(inputs) - lags, -1)
    x, y = np.column_stack([windows, np.ones(len(windows))]), outcome[lags:]
    tested = len(outcome) // 5
    weights = np.linalg.lstsq(x[:-tested], y[:-tested])[0]
    return x[-tested:] @ weights - y[-tested:]


def rmse(misses: np.ndarray) -> float:
    return float(np.sqrt(np.mean(misses**2)))


# %% [markdown]
# Now we do as the papers describe: smooth the series, then forecast it.

# %%
walk = np.random.default_rng(0).normal(size=14_689).cumsum()
smooth = butterworth(walk, cutoff, "zero")
misses = errors(smooth, smooth)
score = metrics.r2(smooth[-len(misses) :], smooth[-len(misses) :] + misses)
show.text(
    f"The test RMSE is **{rmse(misses):.3f} mm**, with an $R^2$ of {score:.6f}. Without the "
    f"filter the same model scores {rmse(errors(walk, walk)):.3f} mm."
)

# %% tags=["hide-input"]
figure, panels = plots.panels(1, 2, height=2.7, sharey=True)
for axes, series, name in zip(panels, (smooth, walk), ("published", "strict"), strict=True):
    axes.plot(series[-70:], color=plots.INK, linewidth=2, label="series")
    forecast = series[-70:] + errors(series, series)[-70:]
    axes.plot(forecast, ".-", color=plots.colour("linear"), linewidth=0.8, label="forecast")
    axes.set(title="Filtered first" if name == "published" else "As it is", xlabel="test row")
panels[0].set_ylabel("position (mm)")
plots.legend_above(figure)
show.figure(
    figure,
    "Has the model learned to predict a random walk?",
    alt="On the left a forecast lies on top of a smooth curve. On the right it trails one row "
    "behind a jagged one.",
)

# %% [markdown]
# ## Why it worked
#
# Nothing was trained on the test rows. The leak is inside each input. To see it, filter a series
# that is zero but for a single 1: the result shows how much each reading weighs in a filtered one.

# %%
pulse = np.zeros(61)
pulse[30] = 1
weights = {name: butterworth(pulse, cutoff, name)[::-1] for name in ("zero", "causal")}
future = np.abs(weights["zero"][31:]).sum() / np.abs(weights["zero"]).sum()
show.text(f"In a zero-phase filtered reading, {future:.0%} of the weight lies on later rows.")

# %% tags=["hide-input"]
figure, panels = plots.panels(1, 2, height=2.3, sharey=True)
offsets = np.arange(-30, 31)
for axes, (name, weight) in zip(panels, weights.items(), strict=True):
    axes.bar(offsets[:31], weight[:31], label="past and present")
    axes.bar(offsets[31:], weight[31:], color=plots.PALETTE[3], label="future")
    title = "Zero phase" if name == "zero" else "Causal"
    axes.set(title=title, xlabel="rows after the filtered one", xlim=(-13, 13))
panels[0].set_ylabel("weight")
plots.legend_above(figure)
show.figure(
    figure,
    "Which readings go into one filtered value?",
    alt="Bars of filter weights. The zero-phase weights lie evenly on both sides of the present; "
    "the causal weights lie only on the past.",
)

# %% [markdown]
# So there are two separate effects. Filtered **inputs** may contain the future. And a filtered
# **target** is mostly made of readings already seen, even if the filter is causal, so forecasting
# it is a different and much easier job than forecasting the shield.
#
# The ST-GC-GRU paper adds a third candidate. It splits the series into trend and residual with a
# centred moving average. Done inside each window that is harmless; done once over the whole
# series it reaches four rows ahead. We try every combination, on the walk and on the drive.


# %%
def pipelines(raw: np.ndarray) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Inputs, and what the forecast is scored against, for six ways to treat a series."""
    zero, causal = butterworth(raw, cutoff, "zero"), butterworth(raw, cutoff, "causal")
    trend, _ = decompose(torch.tensor(raw)[None])
    return {
        "raw → raw": (raw, raw),
        "causal → raw": (causal, raw),
        "causal → causal": (causal, causal),
        "zero phase → raw": (zero, raw),
        "zero phase → zero phase": (zero, zero),
        "raw and whole-series trend → raw": (np.column_stack([raw, trend[0]]), raw),
    }


# %%
task = run.task(target)
scores = {
    (source, f"{lags} lags"): {
        name: rmse(errors(*pair, lags)) for name, pair in pipelines(series).items()
    }
    for source, series in (("random walk", walk), (drive.label(target), task.measured))
    for lags in (3, 30)
}
show.table(pd.DataFrame(scores).round(4), "Test RMSE, for inputs → what is scored.", digits=2)

# %% [markdown]
# Only the first two rows are forecasts that could be made in the cab and checked against the
# guidance system. For the random walk, any other entry well below 1 is an artefact, and a 0
# means that the next reading can be solved for exactly. The next figure puts the drive's scores on
# one scale. Its intervals come from a *block bootstrap*, which resamples whole runs of test rows.

# %% tags=["hide-input"]
squared = {name: errors(*pair) ** 2 for name, pair in pipelines(task.measured).items()}
tested = len(squared["raw → raw"])
counts = resample_counts(tested, block=round(tested**0.5))
with np.errstate(divide="ignore", invalid="ignore"):
    relative = {
        name: interval(np.sqrt(counts @ misses / (counts @ squared["raw → raw"])))
        for name, misses in squared.items()
    }
figure, (axes,) = plots.panels(height=2.6)
for place, (name, (value, low, high)) in enumerate(relative.items()):
    tint = plots.colour("strict" if place < 2 else "published")
    axes.barh(name, value, color=tint, label="a real forecast" if place < 2 else "an artefact")
    axes.plot([low, high], [place, place], color=plots.INK)
axes.axvline(1, color=plots.GREY, linestyle="--")
axes.set_xlabel(f"RMSE of {target} as a multiple of raw → raw, with 3 lags")
axes.invert_yaxis()
plots.legend_above(figure)
show.figure(
    figure,
    "How much accuracy does each pipeline appear to add on this drive?",
    alt="Six bars with intervals, one for each pipeline, against a dashed line at one.",
)

# %% [markdown]
# ## Smaller leaks
#
# ### Repairing an outlier with its neighbours
#
# The mean of the previous and the next reading is half made of the next one, which is the label.
# And since the repaired series is also what is scored, the hardest rows leave the test.

# %%
raw = task.measured
repaired = three_sigma(pd.DataFrame(raw))[0].to_numpy()
hidden = walk.copy()
hidden[10:-1:10] = (walk[9:-2:10] + walk[11::10]) / 2  # "repair" every tenth row
after = np.arange(11, len(walk), 10)
before, since = (show.number(rmse(errors(series, series))) for series in (raw, repaired))
replaced = (repaired != raw).sum()
show.text(
    f"On the walk, persistence from a row repaired in this way misses by "
    f"{rmse(hidden[after - 1] - walk[after]):.2f} mm, where 1 mm is the honest limit. On this "
    f"drive the 3-sigma rule replaces {replaced or 'none'} of the target's {len(raw):,} readings"
    + (f", and takes the linear model's RMSE from {before} to {since}." if replaced else ".")
)

# %% [markdown]
# ### Scaling and choosing inputs on all rows
#
# A scale fitted on the whole drive tells the model how far the test rows will go. Least squares
# does not care about scale, but a network does, since its inputs then always lie between 0 and 1.
# They may still go where no training row went.

# %%
published = run.task(target, protocol="published")
beyond = ((task.values < 0) | (task.values > 1))[task.parts == 2].any(axis=1).mean()
swapped = len(set(published.columns) - set(task.columns))
show.text(
    f"Scaled on the training rows, {beyond:.0%} of the test rows have some input outside "
    f"$[0, 1]$; scaled on all rows, none can. Ranking on all rows changes {swapped} of the "
    f"{len(task.columns) - 1} chosen inputs."
)

# %% [markdown]
# To put a score on it we use nearest neighbours, a model that feels every change of scale and has
# no luck in its training. It forecasts the next value from the present row, and poorly: what
# matters is the gap between its two scores.

# %%
train, test = task.ends["train"][-3000:], task.ends["test"][:1000]
scalings = {"training rows": task.values, "all rows": MinMax.of(task.values).apply(task.values)}
found = {}
for name, values in scalings.items():
    neighbours = KNeighborsRegressor().fit(values[train], task.truth[train + 1])
    found[f"scaled on {name}"] = metrics.mae(task.truth[test + 1], neighbours.predict(values[test]))
show.table(pd.Series(found, name=drive.label(target)), "Test MAE of nearest neighbours.")
own, leaky = found.values()
show.text(f"Here the leak changes the error by {leaky / (own or np.nan) - 1:+.0%}.")

# %% [markdown]
# ### Choosing the winner on the test rows
#
# The ST-GC-GRU paper says that it chose its settings on validation rows. Yet in both papers the
# best entry of a sweep equals the final test score, so the sweeps are shown on test rows. What can
# such a choice gain? We give the walk 30 useless extra inputs, one at a time, and keep the best.

# %%
short = walk[:500]
noise = np.random.default_rng(1).normal(size=(30, len(short)))
tries = np.array([errors(np.column_stack([short, extra]), short) for extra in noise])
chosen = np.argmin([rmse(misses[:50]) for misses in tries])
plain = errors(short, short)
show.text(
    f"On the 50 rows that chose it, the winner changes the RMSE by "
    f"{rmse(tries[chosen, :50]) / rmse(plain[:50]) - 1:+.1%}. On 50 fresh rows it changes it by "
    f"{rmse(tries[chosen, 50:]) / rmse(plain[50:]) - 1:+.1%}. For comparison, the "
    "ST-GC-GRU paper chooses its decay law on a gain of about 3%."
)

# %% [markdown]
# ### Letting windows see their batch mates
#
# The C-GCN-GRU paper's attention looks across the samples of a batch. In a test batch taken in
# order, the next window ends on this window's label. A model only has to learn to look there.

# %%
batch = task.windows("test")[:32, :, -1]
labels = task.labels("test")[:32, 0]
revealed = np.isclose(batch[1:, -1], labels[:-1]).sum()
show.text(
    f"In the first test batch of {len(batch)} windows, {revealed} have their label sitting in the "
    "next window. In this book a forecast never depends on its batch mates, and a test holds "
    "every model to that."
)

# %% [markdown]
# ### Shuffling the split
#
# Neighbouring windows are near copies. If they are dealt at random into training and test rows,
# a flexible model can recognise *where* it is and look up the answer. We ask a forest for the
# change over the next ten rows.

# %%
x, y = task.values[:-10], task.measured[10:] - task.measured[:-10]
x, y = x[-3000:], y[-3000:]  # enough to show the effect, and quick on a long log
orders = {"in order": np.arange(len(y)), "shuffled": np.random.default_rng(0).permutation(len(y))}
skill = {}
for name, order in orders.items():
    train, test = np.split(order, [len(y) * 4 // 5])
    forest = ExtraTreesRegressor(30, random_state=0).fit(x[train], y[train])
    skill[name] = metrics.mae(y[test], forest.predict(x[test])) / np.abs(y[test]).mean()
show.table(pd.Series(skill, name="MAE over persistence's"), "One forest, two ways to split.")

# %% [markdown]
# ### Joining the ends of a gap
#
# Dropping rows and carrying on puts readings side by side that were far apart. This one does not
# flatter a model. It teaches it jumps that never happened.

# %%
steps = np.abs(np.diff(task.measured))
across = np.diff(task.segments) > 0
if across.any():
    show.text(
        f"This record has {across.sum()} gaps. The target's mean step is "
        f"{show.number(steps[across].mean())} across them and {show.number(steps[~across].mean())} "
        "elsewhere."
    )
else:
    show.text("This record shows no gap, so there is nothing to measure here.")

# %% [markdown]
# ### Leaving out the plain baselines
#
# Neither paper reports persistence or a linear model, so a reader cannot tell how much of a small
# error is owed to the network. Here is what they score with no learning worth the name.

# %%
results = run.train(run.plan(BASELINES, run.targets, run.protocols))
show.table(tables.scores(results, "MAE", drive), tables.caption(results, "MAE"))
run.finish()

# %% [markdown]
# ## Key ideas
#
# - A leak need not involve training on test rows. One preprocessing step is enough.
# - Score against what was measured. A smoothed target is an easier question, not a better answer.
# - Run a new pipeline on a random walk first. If it beats the limit there, it leaks.
#   [A later chapter](../beyond/your_model.ipynb) has a test for look-ahead that suits any model.
# - The `strict` protocol, the book's default, adds none of these leaks. It cannot undo one that is
#   in the file already, such as a smoothed column or interpolated readings.
# - We show `published` beside it, labelled, to see how the papers' numbers may have come about.
#
# ## Exercises
#
# **1.** How does the apparent accuracy on the walk depend on the filter's cutoff?

# %% tags=["solution"]
filtered = {value: butterworth(walk, value, "zero") for value in (0.05, 0.1, 0.2, 0.4, 0.8)}
apparent = pd.Series({f"cutoff {c}": rmse(errors(x, x)) for c, x in filtered.items()}, name="RMSE")
show.table(apparent, "Test RMSE against the filtered walk, in mm.", digits=2)

# %% [markdown]
# **2.** Could the zero-phase filter be used honestly, by filtering afresh at every origin with
# only the rows seen so far? Try it on the walk.

# %% tags=["solution"]
seen = sliding_window_view(walk[:4000], 60)
latest = butterworth(seen.T, cutoff, "zero")[-3:].T  # the last three filtered rows at each origin
show.text(f"The RMSE is {rmse(errors(latest, seen[:, -1], lags=1)):.2f} mm, against a limit of 1.")

# %% [markdown]
# To measure these hazards on your own drive: `tbmbook run leakage -p data drive.yml`.
