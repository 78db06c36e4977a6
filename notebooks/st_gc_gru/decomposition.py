# %% [markdown]
# # Trend and residual
#
# The first idea in ST-GC-GRU is to split the deviation into a slow part and a fast part before the
# network sees it. What can that add to three numbers that the network already has?
#
# *Covers section 2.3.1, equations 7 to 11 and Figure 5 of the ST-GC-GRU paper.*

# %% tags=["parameters"]
data = "simulated"
profile = "quick"
protocol = "strict"
targets = None
seeds = None
device = "auto"
window = 3

# %%
from dataclasses import replace

import numpy as np
import pandas as pd
import torch

from tbmbook import plots
from tbmbook.chapter import show, start, tables
from tbmbook.experiments.fit import BASELINES, Model
from tbmbook.models.decomposition import decompose, moving_average
from tbmbook.models.recurrent import GRUForecaster
from tbmbook.plots import forecasts

run = start("decomposition", globals())
drive = run.drive

# %% [markdown]
# ## The idea
#
# A shield drifts for metres and then, when the operator corrects it or the ground changes, turns
# within a few rows. The paper's hope is that a network copes better with the turns if it is handed
# the drift and the rest separately. It takes a moving average $M$ over five rows, twice:
#
# $$
# t_1 = M x, \qquad t_2 = M (x - t_1), \qquad
# \text{trend} = t_1 + t_2, \qquad \text{residual} = x - \text{trend}
# $$

# %%
show.source(moving_average, decompose)

# %% [markdown]
# On a toy whose parts we know, a slow wave plus noise, the trend should come near the wave.

# %%
wave = 10 * np.sin(np.arange(120) / 12)
noisy = wave + np.random.default_rng(0).normal(size=120)
trend, residual = (part[0].numpy() for part in decompose(torch.tensor(noisy)[None]))
show.text(
    f"The readings are {np.std(noisy - wave):.2f} mm from the wave and the trend is "
    f"{np.std(trend - wave):.2f} mm from it. Trend and residual add up to the readings within "
    f"{np.abs(trend + residual - noisy).max():.0e} mm."
)

# %% tags=["hide-input"]
first = run.task(run.sweep_targets[0])
figure, panels = plots.panels(2, 2, height=3.8, sharex="col", height_ratios=(2, 1))
for column, series in enumerate((noisy, first.measured[-120:])):
    slow, fast = (part[0] for part in decompose(torch.tensor(series)[None]))
    panels[column].plot(series, ".", color=plots.GREY, label="readings")
    panels[column].plot(slow, label="trend")
    panels[column + 2].plot(fast, color=plots.PALETTE[1], label="residual")
panels[0].set(title="The toy", ylabel="deviation (mm)")
panels[1].set(title="The end of this drive", ylabel=drive.label(first.target))
panels[2].set(xlabel="row", ylabel="residual")
panels[3].set(xlabel=drive.step)
plots.legend_above(figure)
show.figure(
    figure,
    "What goes into the trend, and what is left over?",
    alt="Two series as dots, each with a smooth trend through it and a small residual beneath.",
)

# %% [markdown]
# ## Where it is applied matters
#
# Those pictures decompose a long series, and each trend value uses rows on both sides. A forecaster
# has only its window. Every step above is linear, so the trend at the origin is a weighted sum of
# readings, and we can read off the weights by decomposing unit pulses.

# %%
inside = decompose(torch.eye(window))[0][:, -1]  # the window's last row
whole = decompose(torch.eye(21))[0][:, 10]  # the middle of a long series
show.text(
    f"Over the whole series, the trend at the origin puts a weight of {whole[11]:.2f} on the next "
    f"row, which is the label, and reaches {int(whole.nonzero().max()) - 10} rows ahead."
)

# %% tags=["hide-input"]
figure, (left, right) = plots.panels(1, 2, height=2.3, sharex=True, sharey=True)
left.bar(np.arange(1 - window, 1), inside, label="past and present")
right.bar(np.arange(-10, 1), whole[:11])
right.bar(np.arange(1, 11), whole[11:], color=plots.PALETTE[3], label="future")
left.set(title="Inside the window", ylabel="weight", xlim=(-6, 6))
right.set(title="Over the whole series")
figure.supxlabel("rows after the origin")
plots.legend_above(figure)
show.figure(
    figure,
    "Which readings make up the trend at the origin?",
    alt="Bars of weights. Inside the window they lie on past rows only; over the whole series they "
    "spread evenly over past and future rows.",
)

# %% [markdown]
# So the two versions can add very different things.
#
# - **Inside the window**, trend and residual are fixed combinations of numbers that the network
#   already receives, and its first layer could form them itself. They add *no information*. They
#   may still make training easier, by offering a useful combination ready made.
# - **Over the whole series** they add a great deal of information, and it comes from the future.
#
# The first point can be checked: adding the new columns must not raise the rank of the inputs.

# %%
own = torch.tensor(first.windows("train")[..., -1], dtype=torch.float64)
augmented = torch.cat([own, *decompose(own)], dim=1)
show.text(
    f"The target's window has {own.shape[1]} columns, of rank {torch.linalg.matrix_rank(own)}. "
    f"With trend and residual it has {augmented.shape[1]}, of rank "
    f"{torch.linalg.matrix_rank(augmented)}."
)

# %% [markdown]
# ## The experiment
#
# A [GRU](st_training.ipynb) is a network that reads a sequence and keeps a memory of it. We train
# the paper's plain one three ways: without decomposition, with it inside the window (the paper's
# TS-GRU), and with it over the whole series. For the last we add two columns to the log before any
# preprocessing, which is how this leak usually comes about. No protocol can undo that.

# %%
sizes = run.profile.sized(hidden=128, dense=64, dropout=0.2) | {"flatten": True}
gru = Model("GRU", GRUForecaster, sizes)
fits = run.plan([gru, Model("TS-GRU", GRUForecaster, sizes | {"decompose": True}), *BASELINES])

for target in run.sweep_targets:
    task = run.task(target)
    parts = torch.cat(decompose(torch.tensor(task.truth)[None])).T.numpy()
    added = pd.DataFrame(parts, task.rows, [f"{target} trend", f"{target} residual"])
    inputs = (*task.columns[:-1], *added.columns)
    leaky = replace(drive, frame=drive.frame.join(added), inputs=inputs)
    whole_series = Model("TS-GRU", GRUForecaster, sizes, setting="leak=whole series")
    fits += run.plan([whole_series], [target], drive=leaky, inputs=len(inputs))
results = run.train(fits)

# %% tags=["hide-input"]
show.table(tables.scores(results, "MAE", drive), tables.caption(results, "MAE"))
show.figure(
    forecasts.skill(results),
    "What does each kind of decomposition do to a GRU's error?",
    alt="Dots with intervals for the plain GRU, the two decomposed GRUs and the linear model.",
)
show.text(tables.against(results, "TS-GRU", "GRU"))
show.text(tables.against(results, whole_series.label, "GRU"))
run.finish()

# %% [markdown]
# Do not read much into the order of the three from one seed: the luck of training alone can move
# a GRU's error [a long way](st_ablations.ipynb). And a network may miss what a leak offers
# altogether; the second exercise shows how much there is.
#
# The paper reports a gain of about 17% in MAE for TS-GRU. Its text points to the honest version,
# inside the window, and so that is the one that we use. [The ablations](st_ablations.ipynb) give
# the verdicts on its claims for decomposition.
#
# ## Where we had to choose
#
# - **Both trends are added**, as in equation 11. The paper's prose keeps only the first.
# - **Padding** repeats the end values. The paper asks only that the length stay the same, and
#   zeros would drag a deviation's trend towards the bottom of its range.
# - **Only the target is decomposed.** One passage decomposes every input, which would give three
#   times the 54 nodes that the paper counts.
#
# ## Key ideas
#
# - A linear transform of the inputs cannot add information. At best it helps the optimiser.
# - A centred average over a whole series contains the future.
# - If a reshuffling of the inputs brings a large gain, rule out a leak first. There need not be
#   one: kept inside the window, this one [helped a plain GRU](st_ablations.ipynb) on both
#   real drives.
#
# ## Exercises
#
# **1.** Write out the matrix that takes a window of three rows to its trend. What do its rows sum
# to, and why must they?

# %% tags=["solution"]
names = ["t − 2", "t − 1", "t"]
matrix = pd.DataFrame(decompose(torch.eye(3))[0].T.numpy(), names, names)
show.table(matrix.assign(sum=matrix.sum(axis=1)), "A constant series must be its own trend.")

# %% [markdown]
# **2.** Fit least squares to 30 rows of the target and of its whole-series trend. How small does
# the error get?

# %% tags=["solution"]
series = first.measured
both = np.column_stack([series, decompose(torch.tensor(series)[None])[0][0]])
x = np.lib.stride_tricks.sliding_window_view(both[:-1], 30, axis=0).reshape(len(series) - 30, -1)
half = len(x) // 2
weights = np.linalg.lstsq(x[:half], series[30:][:half])[0]
missed = np.median(np.abs(x[half:] @ weights - series[30:][half:]))
show.text(f"On the second half of the drive, the median error is {missed:.0e}.")

# %% [markdown]
# On your own drive: `tbmbook run decomposition -p data drive.yml`.
