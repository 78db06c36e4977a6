# %% [markdown]
# # Against seven other models
#
# The paper's headline is that ST-GC-GRU beats five networks and two tree ensembles on every
# deviation, at almost no extra cost. We run all eight, with the plain baselines, under both
# protocols.
#
# *Covers section 4.1, Tables 14 to 16 and Figures 16 to 19 of the ST-GC-GRU paper.*

# %% tags=["parameters"]
data = "simulated"
profile = "quick"
protocol = "strict"
targets = None
seeds = None
device = "auto"
cutoff = 0.2
phase = "zero"

# %%
import numpy as np
import pandas as pd

from tbmbook.chapter import show, start, tables
from tbmbook.evaluate import reported, st_claims
from tbmbook.experiments.fit import BASELINES, Model
from tbmbook.experiments.timing import latency_seconds, parameter_count
from tbmbook.models.cnn import CNN
from tbmbook.models.cnn_gru import CNNGRU
from tbmbook.models.recurrent import GRUForecaster, LSTMForecaster
from tbmbook.models.shape import Shape
from tbmbook.models.st_gc_gru import STGCGRU
from tbmbook.models.tcn import TCN
from tbmbook.models.trees import boosted_trees, leaf_count, random_forest
from tbmbook.plots import forecasts

run = start("st_comparison", globals())
drive = run.drive

# %% [markdown]
# ## The field
#
# | Model | How it reads the window |
# |---|---|
# | CNN | three convolutions along time, with pooling |
# | GRU, LSTM | two gated layers, given the window as one step |
# | CNN-GRU | convolutions, then two GRU layers through time |
# | TCN | four causal convolutions whose reach doubles each time |
# | RF | a random forest: the mean of many deep trees |
# | XGBoost | shallow trees, each fitted to what the earlier ones missed |
#
# All networks get the same width, schedule and seeds. The second protocol gets the first seed only.

# %%
sizes = run.profile.sized(hidden=128, dense=64, dropout=0.2)
networks = [
    Model("ST-GC-GRU", STGCGRU, sizes | run.profile.sized(channels=32)),
    Model("CNN", CNN, run.profile.sized(hidden=128, dense=64)),
    Model("GRU", GRUForecaster, sizes | {"flatten": True}),
    Model("CNN-GRU", CNNGRU, sizes),
    Model("LSTM", LSTMForecaster, sizes | {"flatten": True}),
    Model("TCN", TCN, sizes),
]
trees = {"trees": 5 if profile == "smoke" else 100}
ensembles = [Model("RF", random_forest, trees), Model("XGBoost", boosted_trees, trees)]

models = [*networks, *ensembles, *BASELINES]
second = run.plan(models, protocols=run.protocols[1:], seeds=run.seeds[:1])
results = run.train(run.plan(models) + second)
errors = results.errors(protocol)

# %% [markdown]
# ## Scores

# %% tags=["hide-input"]
show.figure(
    forecasts.skill(results),
    "Which models beat no change, under each protocol? Lines are 95% intervals.",
    alt="Dots with intervals for nine models' error as a multiple of persistence's.",
)
for name in results.protocols:
    scored = results.errors(name)
    ranking = sorted(scored.labels, key=lambda label: scored.score("MAE", label)[0])
    show.text(
        f"Under `{name}`, the lowest MAE is that of **{ranking[0]}**. Of {len(ranking)} models, "
        f"ST-GC-GRU comes in place {ranking.index('ST-GC-GRU') + 1} and persistence in place "
        f"{ranking.index('persistence') + 1}."
    )

# %% tags=["hide-input"]
for metric in ("MAE", "RMSE"):
    scores = tables.scores(results, metric, drive, st_claims.printed(metric))
    show.table(scores, tables.caption(results, metric))

# %% tags=["hide-input"]
labels = [model.label for model in (*networks, *ensembles)]
show.figure(
    forecasts.gallery(errors, drive, labels),
    f"Where does each model part from the series, in black? The last test rows, under {protocol}.",
    alt="A small panel for each model and target, with the forecast drawn over the series.",
)

# %% [markdown]
# ## Why would trees fail?
#
# In the paper both ensembles do well enough on three deviations and badly on VDH. It suggests a
# reason: a tree's forecast is a mean of training labels, so it can never leave their range. A
# straight ramp shows this.

# %%
ramp = np.arange(100.0)
forest = random_forest(Shape(1, 1, 1), trees=20).fit(ramp[:70, None], ramp[1:71])
show.text(
    f"Trained to count from 0 to 70, the forest says that 99 is followed by "
    f"{forest.predict(ramp[-1:, None])[0]:.0f}."
)

# %% [markdown]
# If that is what happens on a drive, the trees should fall behind the networks on the test rows
# that lie outside the training range, and only there.

# %% tags=["hide-input"]
outside = st_claims.outside_training(errors)
subsets = {"inside the range": lambda rows: ~outside(rows), "outside it": outside}
show.figure(
    forecasts.by_subset(errors, drive, ["ST-GC-GRU", "GRU", "RF", "XGBoost"], subsets),
    "Do the trees fail where the target leaves its training range? No such rows means no bars.",
    alt="Bars of two networks' and two ensembles' error on test rows inside and outside the range.",
)
if not any(outside(errors.of("RF", target)).any() for target in errors.targets):
    show.text(
        f"No test row of {show.listed(errors.targets)} leaves the range, so this run cannot test "
        "the paper's reason. The chapter on results shows which targets do leave it, if "
        "any; name one with `-p targets`."
    )

# %% [markdown]
# ## Size and speed
#
# A forecast has to arrive within the machine's control cycle of about a second. We build each
# network at the paper's sizes, whatever the profile, and time a batch of 32 windows.

# %%
fit = run.plan(networks[:1])[0]
built = {
    model.name: model.build(fit.shape, **{k: v for k, v in model.options.items() if k == "flatten"})
    for model in networks
}
counts = {name: parameter_count(network) for name, network in built.items()}
for model in ensembles:
    built[model.name] = results.select(model.name, fit.task.target, protocol)[0].fit.regressor()
    counts[model.name] = leaf_count(built[model.name])

repeats = {"smoke": 3, "quick": 100}.get(profile, 1000)
latency = {name: latency_seconds(model, fit, repeats) for name, model in built.items()}

# %% tags=["hide-input"]
printed = reported.table("costs", "stgcgru", 16).pivot_table("value", "model", "metric")
costs = {
    ("parameters or leaves", "ours"): pd.Series(counts),
    ("parameters or leaves", "paper"): printed["parameters"].fillna(printed["leaves"]).astype(int),
    ("ms a batch", f"ours ({run.device})"): {m: 1000 * np.median(t) for m, t in latency.items()},
    ("ms a batch", "paper (RTX 3060)"): printed["inference_time"],
}
show.table(pd.DataFrame(costs).loc[list(built)], f"Median of {repeats:,} calls, on one thread.")

# %% [markdown]
# Parameters and time are different things. ST-GC-GRU uses its GRU's weights once for each
# node, 54 in the paper, where the baseline uses them once.
#
# ## Verdicts

# %%
run.judge([st_claims.s1, st_claims.s11, st_claims.s12], results)
run.judge([st_claims.s17], {"none": counts}, latency)
run.finish()

# %% [markdown]
# ## Where we had to choose
#
# - **Widths and kernels** of the CNN, CNN-GRU and TCN are only partly given. We use kernels of
#   three rows and the proposed model's width, and pad no model to reach a printed count.
# - **Pooling** twice would leave nothing of three rows, so the CNN's pooling rounds up, and the
#   CNN-GRU has none.
# - **The LSTM's** printed count fits no network that we could find. Ours is built like the GRU.
# - **The ensembles** have 100 trees and otherwise common settings, since the paper gives none.
#
# ## Key ideas
#
# - A ranking of networks says little until persistence and a linear model stand in it.
# - Trees cannot extrapolate. On a wandering series, let them forecast the change and not the level.
#   Yet on both real drives, under `strict`, the forest beat ST-GC-GRU as it was.
# - Equal parameter counts do not mean equal cost.
#
# ## Exercises
#
# **1.** Repair XGBoost by letting it forecast the *change* from the last row. A model is anything
# with `fit` and `predict`; a window comes as one flat row that ends with the target's last value.


# %% tags=["solution"]
class OnChanges:
    def __init__(self, shape: Shape) -> None:
        self.trees = boosted_trees(shape, **trees)

    def fit(self, x: np.ndarray, y: np.ndarray) -> None:
        self.trees.fit(x, y - x[:, -1])

    def predict(self, x: np.ndarray) -> np.ndarray:
        return x[:, -1] + self.trees.predict(x)


repaired = run.train(run.plan([Model("XGBoost", OnChanges, setting="changes"), ensembles[1]]))
show.text(tables.against(repaired, "XGBoost (changes)", "XGBoost"))

# %% [markdown]
# **2.** Do the two protocols rank the eight models alike? Compute Spearman's correlation between
# their MAEs, and with the paper's.

# %% tags=["solution"]
maes = {p: {m: results.errors(p).score("MAE", m)[0] for m in labels} for p in results.protocols}
ranks = pd.DataFrame(maes).assign(paper=st_claims.printed("MAE")["average"])
show.table(ranks.corr("spearman"), "1 means the same order, and 0 no relation.", digits=2)

# %% [markdown]
# On your own drive: `tbmbook run st_comparison -p data drive.yml`. To enter a model of your own in
# this field, see [the chapter on that](../beyond/your_model.ipynb).
