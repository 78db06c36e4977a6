# %% [markdown]
# # Six rows ahead with C-GCN-GRU
#
# An operator needs time to react, so this paper forecasts six rows ahead, from the last thirty. We
# build its network from [the causal graph](causal_discovery.ipynb) and
# [causal attention](causal_attention.ipynb), and follow its error from the first step to the sixth.
#
# *Covers sections 3.2 to 4.3, Tables 1 and 3 to 8 and Figures 2, 3, 7 and 11 to 15 of the
# C-GCN-GRU paper.*

# %% tags=["parameters"]
data = "simulated"
profile = "quick"
protocol = "strict"
targets = None
seeds = None
device = "auto"
window = 30
horizon = 6
tau_max = 2
alpha = 0.3
cutoff = 0.2
phase = "zero"

# %%
import numpy as np
import pandas as pd
import torch

from tbmbook import causal
from tbmbook.chapter import show, start, tables
from tbmbook.chapter.causal_study import Study
from tbmbook.data.record import running
from tbmbook.evaluate import causal_claims
from tbmbook.evaluate.carry_over import by_split
from tbmbook.evaluate.st_claims import outside_training
from tbmbook.experiments.fit import BASELINES, Model
from tbmbook.models.c_gcn_gru import CGCNGRU, variants
from tbmbook.models.graph_encoder import GraphEncoder
from tbmbook.models.shape import Shape
from tbmbook.plots import forecasts, horizons, schematics

run = start("causal_forecast", globals())
drive, study = run.drive, Study(run, tau_max, alpha)

# %% [markdown]
# ## The model
#
# The network enriches each reading by attention, blends it with its causes, and hands the result
# to [a GRU](../st_gc_gru/st_training.ipynb). All six steps ahead come out at once.

# %% tags=["hide-input"]
show.figure(
    schematics.c_gcn_gru(Shape(window=30, variables=16, horizon=6)),
    "What happens to a window on its way to six forecasts? The sizes are the paper's.",
    alt="Seven stages from the top down: the window, a projection, causal attention, two graph "
    "convolutions, a transposition, three GRU layers and two dense layers, each with the shape of "
    "its output and its number of weights.",
)

# %% [markdown]
# A graph convolution takes the features $H$ and the graph $\tilde A$, with ones on its diagonal,
# whose entry $i, j$ is the weight from cause $i$ to effect $j$. With $\tilde D$ for the weight that
# each variable receives in all,
#
# $$H' = \operatorname{ReLU}\!\big(\tilde D^{-1/2} \tilde A^\top \tilde D^{-1/2} \, H \, W\big)$$

# %%
show.source(GraphEncoder.forward, CGCNGRU.forward)

# %% [markdown]
# A graph that was wired backwards would train just as happily, so we check. We plant one link, from
# A to B, let PCMCI+ find it, and ask whose readings can move each node after the convolutions.

# %%
a, b, c = np.random.default_rng(0).normal(size=(3, 1000))
planted = pd.DataFrame({"A": a, "B": b + np.roll(a, 2), "C": c})
wiring = causal.adjacency(causal.discover(planted, tau_max=2, alpha=0.001))
torch.manual_seed(0)
encoder = GraphEncoder(Shape(5, 3, 1), 128, wiring, attention=True).eval()
slopes = torch.autograd.functional.jacobian(encoder, torch.rand(1, 5, 3))
moves = torch.einsum("btncBTr->rn", slopes.abs()).numpy()  # by reading and node
reach = pd.DataFrame(moves, [f"reading {n}" for n in "ABC"], [f"node {n}" for n in "ABC"])
show.table(reach, "How far does each reading move each node? A should reach B, and B not A.", 2)

# %% [markdown]
# ## Training
#
# Each deviation gets its own graph and its own network, under
# [both protocols](../foundations/preprocessing.ipynb). Beside them stand *persistence*, which
# repeats the last value six times, and a *linear* fit to the deviation's own window. The
# larger profiles add the paper's plain GRU.

# %%
show.text(study.describe())
plain = Model("GRU", CGCNGRU, study.sizes | variants(study.graph)["GRU"])
networks = [study.proposed, plain] if profile in ("full", "paper") else [study.proposed]
results = run.train(study.plan([*networks, *BASELINES], run.targets, run.protocols))
errors = results.errors(protocol)

# %% tags=["hide-input"]
show.figure(
    forecasts.traces(errors, drive, ["C-GCN-GRU"], horizon),
    f"Does the forecast follow the test rows, {horizon} {drive.step}s ahead? Protocol: {protocol}.",
    alt="For each target, the series over the test rows with the forecast drawn on top of it.",
)
beyond = {t: outside_training(errors)(errors.of("persistence", t)).mean() for t in run.targets}
if strays := [f"{share:.0%} for {target}" for target, share in beyond.items() if share >= 0.05]:
    show.text(
        "A GRU's outputs are bounded, so it is slow to follow a series to levels that it never saw "
        "in training (shaded). The share of test rows that lie outside the training range is "
        f"**{show.listed(strays)}**. The first exercise tries a remedy."
    )

# %% tags=["hide-input"]
show.figure(
    horizons.parity(errors, drive, "C-GCN-GRU"),
    "Do those forecasts lie on the diagonal, and do they span the same range as the outcomes?",
    alt="For each target, a scatter of forecast against outcome with a histogram on each axis.",
)

# %% [markdown]
# ## Step by step
#
# Both pictures are the paper's kind, and on a slow series both can flatter a forecast. The test
# that matters is against the baselines, at each distance ahead.

# %% tags=["hide-input"]
show.figure(
    horizons.by_step(errors, drive, ["C-GCN-GRU", "linear", "persistence"]),
    f"How fast does the error grow? The band is the network's 95% interval. Protocol: {protocol}.",
    alt="For each target, lines of three models' MAE against the number of steps ahead.",
)

# %% tags=["hide-input"]
multiples = errors.summary("MAE", relative_to="persistence").query("label == 'C-GCN-GRU'")
each = show.listed(f"{show.number(row.value, 2)} on {row.target}" for row in multiples.itertuples())
show.text(f"Under `{protocol}`, the network's MAE as a multiple of persistence's is {each}.")
show.text(tables.against(results, "C-GCN-GRU", "linear"))

# %% tags=["hide-input"]
for metric in ("MAE", "RMSE", "R2"):
    ours = {
        target: {
            ahead: errors.score(metric, "C-GCN-GRU", target, causal_claims.step(ahead))[0]
            for ahead in range(1, horizon + 1)
        }
        for target in errors.targets
    }
    steps = pd.concat(
        {protocol: pd.DataFrame(ours), "paper": causal_claims.printed_by_step(metric)}, axis=1
    )
    unit = "" if metric == "R2" else ", in each target's unit"
    caption = f"C-GCN-GRU's test {metric.replace('R2', 'R²')} by step ahead{unit}."
    show.table(steps.rename(lambda ahead: f"t+{ahead}"), caption)

# %% [markdown]
# The paper's scores come from another drive, so their size need not carry over. Here are all steps
# together, with the baselines and both protocols. Note the R² of *persistence*: on a series that
# wanders slowly, doing nothing can explain most of the variance.

# %% tags=["hide-input"]
for metric in ("MAE", "R2"):
    scores = tables.scores(results, metric, drive, causal_claims.printed(metric))
    show.table(scores, tables.caption(results, metric))

# %% [markdown]
# ## Is it the model, or is it us?
#
# A score says little about a design if its training went wrong. First, did the losses settle? If
# the validation loss turns upwards at once, the drive is too short for the network to learn from.
# If it stays far above the training loss, the validation rows are unlike any that the network saw.

# %% tags=["hide-input"]
firsts = [found[0] for t in run.targets if (found := results.select("C-GCN-GRU", t, protocol))]
show.figure(
    forecasts.losses(firsts),
    "Had training levelled off when it stopped? The training loss includes dropout's noise.",
    alt="For each target, training and validation loss falling with the epochs, on a log scale.",
)

# %% [markdown]
# Second, the transposition. The paper's GRU steps through the *channels*, so it meets the variables
# one after another, with the deviation last. Its baselines step through *time*. We try the same
# network that way too, and a plain GRU, which tells whether the added layers are to blame.

# %% tags=["sweep"]
over_time = study.proposed.variant("axis=time", axis="time")
axes = run.train(study.plan([study.proposed, over_time, plain, *BASELINES]))

# %% tags=["hide-input", "sweep"]
show.figure(
    forecasts.skill(axes),
    "Does it matter what the GRU steps through? Lines are 95% intervals.",
    alt="Dots with intervals for the error of C-GCN-GRU over channels and over time, and of a GRU.",
)
show.text(tables.against(axes, over_time.label, "C-GCN-GRU"))

# %% [markdown]
# Third, is it a failure to *learn*, or to *carry over* to new ground? These networks forecast the
# deviation's level, so they must copy its last value precisely before they can improve on it. We
# score them on the rows that they trained on as well.

# %%
carried = pd.DataFrame({outcome.fit.task.target: by_split(outcome) for outcome in firsts}).T
show.table(carried, "C-GCN-GRU's MAE as a multiple of persistence's, on each part of the drive.")

# %% [markdown]
# ## How far back should the graph look?
#
# The paper tries a longest lag $\tau$ of 0 to 3 in the causal search. That changes the graph alone:
# the network always sees its whole window. With $\tau = 0$ the search cannot allow for inertia, so
# slow series seem strongly linked, and the graph may [dilute](causal_ablations.ipynb) the target.

# %% tags=["sweep"]
lags = {
    tau: study.proposed.variant(f"tau={tau}", adjacency=Study(run, tau, alpha).graph)
    for tau in range(4)
}
by_lag = run.train(study.plan([*lags.values(), *BASELINES]))

# %% tags=["hide-input", "sweep"]
show.figure(
    forecasts.sweep(by_lag, protocol, {t: m.label for t, m in lags.items()}, "longest lag, τ"),
    "Is one lag clearly best, and do the validation rows pick the same one as the test rows?",
    alt="Two line plots of the error against the longest lag, with intervals.",
)

# %% tags=["hide-input", "sweep"]
for metric in ("MAE", "RMSE", "R2"):
    scores = tables.scores(by_lag, metric, drive, causal_claims.printed(metric))
    show.table(scores, tables.caption(by_lag, metric))

# %% [markdown]
# ## The paper's premises
#
# The paper states that its readings have at most about 1% of outliers, that its stretch of tunnel
# is close to stationary, and that filtering makes the forecast more accurate. The fair test of the
# last filters the inputs without looking ahead, and scores against what was measured.

# %% tags=["sweep"]
fits = study.plan([study.proposed, *BASELINES], protocols=["strict"])
filtered = study.proposed.variant("inputs=filtered")
smoothed = run.train(fits + study.plan([filtered], protocols=["strict"], smooth=True))
checks = causal_claims.conditions(drive.frame.loc[running(drive.frame), list(fits[0].task.columns)])

# %% tags=["hide-input", "sweep"]
show.text(
    f"For the median variable, {checks['outliers'].median():.1%} of the readings lie beyond three "
    f"standard deviations (at most {checks['outliers'].max():.1%}), and "
    f"{checks['drift'].median():.0%} of the variance lies between five equal stretches of the "
    f"drive (at most {checks['drift'].max():.0%}), where a stationary series would have next to "
    f"none. {tables.against(smoothed, filtered.label, 'C-GCN-GRU')}"
)

# %% [markdown]
# ## Verdicts
#
# Each claim has one test, and [one rule](../guide/verdicts.md) turns its intervals into a verdict.
# A claim that fails on our data is not thereby refuted on the authors'.

# %% tags=["sweep"]
run.judge([causal_claims.c7], by_lag)
premises = run.judge([causal_claims.c16], smoothed, checks, drive)

# %%
run.judge([causal_claims.c9], results)
run.judge([causal_claims.c10], results, drive)
run.finish()

# %% [markdown]
# ## Where we had to choose
#
# - **Nodes stay variables.** The paper projects 16 variables to 128 features and then applies a
#   16 by 16 graph, which cannot be done as written. We give each variable channels of its own: a
#   sixteenth of the width, so 8 at the paper's size and 2 at `quick`.
# - **The count of parameters** is then 267,270, against the paper's 465,654. We found no reading of
#   its text that gives that count.
# - **The GCN's output is centred** before the GRU reads it. The GRU's bias could do the same, so
#   the model is unchanged, but it trains faster.
# - **Scaling.** This paper scales on training rows, as `strict` does. Our `published` protocol
#   serves both shield papers, and scales on all rows.
# - **Direct forecasts.** The paper's section 3.3 has six outputs at once, and its section 4.3 feeds
#   forecasts back. Its baselines' parameter counts fit the first.
# - **The rate's decay** is called exponential, with no factor. `-p profile paper` takes 0.98 an
#   epoch, and every other setting as printed. `quick` and `full` use faster schedules.
# - **RMSE and R² over all steps** pool the forecasts. The paper averages six separate scores.
#
# ## Key ideas
#
# - A high R² on a slow series is what doing nothing scores. Compare with persistence, step by step.
# - A network that forecasts a level spends most of its effort on learning to copy it.
#   [The book's own forecaster](../beyond/forecast.ipynb) forecasts the change instead.
# - Before you judge a design, check its wiring, its convergence and a plain model on its schedule.
#
# ## Exercises
#
# **1.** Spare the network the copying: let it forecast the *change* from the window's last row. Try
# it on the target whose validation score was worst.


# %% tags=["solution"]
class OnChanges(CGCNGRU):
    def forward(self, windows: torch.Tensor) -> torch.Tensor:
        return windows[:, -1, -1:] + 0.1 * super().forward(windows)  # changes are small


changes = Model("C-GCN-GRU", OnChanges, study.proposed.options, "output=change")
worst = carried["validation"].fillna(0).idxmax()
repaired = run.train(study.plan([changes, study.proposed, *BASELINES], [worst]))
for rival in ("C-GCN-GRU", "persistence"):
    show.text(tables.against(repaired, changes.label, rival))

# %% [markdown]
# **2.** Score the linear model of each protocol against what was *measured*. How far ahead does
# the `published` filter's glimpse of the future still help?

# %% tags=["solution"]
rescored = {}
for outcome in results.select("linear", run.targets[0]):
    task = outcome.fit.task
    misses = np.abs(outcome.forecasts() - task.measured[task.ahead("test")])
    rescored[task.protocol] = pd.Series(misses.mean(axis=0)).rename(lambda h: f"t+{h + 1}")
caption = f"The linear model's MAE against the measured {drive.label(task.target)}."
show.table(pd.DataFrame(rescored).T, caption)

# %% [markdown]
# To train and score it on your own drive: `tbmbook run causal_forecast -p data drive.yml`.
