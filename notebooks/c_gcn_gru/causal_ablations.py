# %% [markdown]
# # Does the causal graph matter?
#
# C-GCN-GRU adds three things to a GRU: a graph convolution, a causal graph for it, and causal
# attention. We take them away in turn, as the paper does, and then swap the graph for a correlation
# graph, a random one and, on the simulator, the true one.
#
# *Covers sections 5.1 and 5.3, Tables 9 to 12 and Figures 21 to 24 of the C-GCN-GRU paper.*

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

# %%
from dataclasses import replace

import pandas as pd

from tbmbook import causal
from tbmbook.chapter import show, start, tables
from tbmbook.chapter.causal_study import Study, training_rows
from tbmbook.data.shield import true_links
from tbmbook.evaluate import causal_claims, reported
from tbmbook.evaluate.intervals import interval
from tbmbook.experiments.fit import BASELINES, Model
from tbmbook.models.c_gcn_gru import CGCNGRU, variants
from tbmbook.models.gcn_layer import normalised, with_self_loops
from tbmbook.plots import forecasts, horizons, links
from tbmbook.preprocess import Task

run = start("causal_ablations", globals())
drive, study = run.drive, Study(run, tau_max, alpha)

# %% [markdown]
# ## Five variants
#
# These are the paper's. The first C stands for causal attention, and NA for a graph with no links,
# in which each variable hears only itself.

# %% tags=["hide-input"]
design = reported.table("ablation_design", "cgcngru", 9).set_index("model")
design = design[["gcn", "catt", "causal_adjacency"]].map(lambda has: "yes" if has else "–")
design.columns = ["graph convolution", "causal attention", "causal graph"]
show.table(design, "Which parts does each variant have?")
show.text(study.describe())

# %% tags=["main"]
options = variants(adjacency=study.graph)
ablations = [Model(name, CGCNGRU, study.sizes | more) for name, more in options.items()]
results = run.train(study.plan([*ablations, *BASELINES]))

# %% tags=["hide-input", "main"]
show.figure(
    forecasts.skill(results),
    "Which parts lower the error over all steps ahead? Lines are 95% intervals.",
    alt="Dots with intervals for each variant's error as a multiple of persistence's.",
)
for other in ("persistence", "GRU", "GCN-GRU", "C-GCN-GRU-NA"):
    show.text(tables.against(results, "C-GCN-GRU", other))
show.text(tables.against(results, "GCN-GRU", "GCN-GRU-NA"))

# %% tags=["hide-input", "main"]
for metric in ("MAE", "RMSE", "R2"):
    scores = tables.scores(results, metric, drive, causal_claims.printed(metric))
    show.table(scores, tables.caption(results, metric), digits=4 if metric == "R2" else 3)

# %% [markdown]
# The step from the GRU to GCN-GRU-NA changes more than its name says. The GRU steps through time,
# and the four others [through channels](causal_forecast.ipynb).
#
# ## Other graphs
#
# If the causal graph helps, is that because it is *causal*? Pearson's graph, the paper's control,
# keeps as many of the largest correlations. A random graph with the same weights tells whether any
# mixing of the variables would do. On the simulator we can also hand over the truth. The *identity*
# is the graph with no links.


# %% tags=["sweep"]
def pearson(task: Task) -> pd.DataFrame:
    return causal.pearson_graph(training_rows(task), like=study.graph(task))


def random(task: Task) -> pd.DataFrame:
    return causal.random_graph(like=study.graph(task))


def true(task: Task) -> pd.DataFrame:
    """The simulator's links, each with the mean weight of those that PCMCI+ found."""
    found = study.graph(task).stack().loc[lambda weight: weight.between(0, 1, "neither")]
    return causal.links_graph(true_links(), task.columns, found.mean())


rivals = [pearson, random, true] if run.drive.name == "simulated" else [pearson, random]

# %% tags=["hide-input", "sweep"]
task = run.task(run.sweep_targets[0])
drawn = {"PCMCI+": study.graph(task)} | {rival.__name__.title(): rival(task) for rival in rivals}
show.figure(
    links.matrices(drawn),
    f"How do the graphs differ? These are for {task.target}, whose senders are in the last column.",
    alt="A heat map of each adjacency matrix, with causes down the side.",
)

# %% tags=["sweep"]
swapped = [study.proposed.variant(f"graph={rival.__name__}", adjacency=rival) for rival in rivals]
unlinked = study.proposed.variant("graph=identity", adjacency=None)
graphs = run.train(study.plan([study.proposed, *swapped, unlinked, *BASELINES]))

# %% tags=["hide-input", "sweep"]
show.figure(
    forecasts.skill(graphs),
    "Does it matter which graph the network is given? The first line has the PCMCI+ graph.",
    alt="Dots with intervals for the error with each graph, as a multiple of persistence's.",
)
for model in swapped:
    show.text(tables.against(graphs, "C-GCN-GRU", model.label))

# %% [markdown]
# The paper gives no figures for this comparison, only a picture like the next one.

# %% tags=["hide-input", "sweep"]
show.figure(
    horizons.residuals(graphs.errors(protocol), drive, "C-GCN-GRU", swapped[0].label),
    f"Which graph's errors lie nearer to zero, {horizon} {drive.step}s ahead?",
    alt="For each target, both models' errors as dots along the test rows.",
)

# %% [markdown]
# ## What can a graph do here?
#
# In a road network, a graph decides which sensors may inform a forecast. Here it does not: the GRU
# reads *every* node, so even with no links it sees every variable. The graph only blends the
# variables first, and the blend dilutes the deviation's own history, which is the best clue to its
# future. So we set each graph's error beside the share of the deviation's node that is still its
# own after two layers. If the two go together, a graph can win just by doing less.

# %% tags=["sweep"]
drawn["Identity"], dilution = causal.identity(task.columns), {}
for (name, matrix), model in zip(drawn.items(), [study.proposed, *swapped, unlinked], strict=True):
    one_layer = normalised(with_self_loops(matrix, len(matrix))).numpy()
    received = (one_layer @ one_layer)[:, -1]
    mae = graphs.errors(protocol).score("MAE", model.label, task.target)[0]
    dilution[name] = {"% its own": 100 * received[-1] / received.sum(), "test MAE": mae}
dilution = pd.DataFrame(dilution).T.sort_values("% its own", ascending=False)
show.table(dilution, f"Does the error grow as {drive.label(task.target)} is diluted?")

# %% [markdown]
# ## How much is chance?
#
# The paper's variants lie a few percent apart, with one seed each, and it advises caution. The
# intervals above cover the luck of the test rows, and that of the seed only if there are several.
# To size that second kind of luck, we train the full model again from another seed.

# %% tags=["sweep"]
first = study.plan([study.proposed], run.sweep_targets[:1])[0]
again = replace(first, model=first.model.variant("seed=other"), seed=max(run.seeds) + 1)
twice = run.train([first, again]).errors(protocol)
one, other = (twice.score("MAE", fit.model.label)[0] for fit in (first, again))

# %% tags=["hide-input", "sweep"]
table = causal_claims.printed("MAE")["average"]
show.text(
    f"The two seeds give MAEs of {show.number(one)} and {show.number(other)}, which differ by "
    f"**{1 - min(one, other) / max(one, other):.0%}**. In the paper, attention cuts the mean MAE "
    f"by {1 - table['C-GCN-GRU'] / table['GCN-GRU']:.0%} and the causal graph by "
    f"{1 - table['C-GCN-GRU'] / table['C-GCN-GRU-NA']:.0%}."
)

# %% [markdown]
# ## Verdicts

# %% tags=["main"]
_ = run.judge([causal_claims.c2, causal_claims.c3, causal_claims.c4, causal_claims.c5], results)

# %% tags=["sweep"]
_ = run.judge([causal_claims.c6], graphs)

# %%
run.finish()

# %% [markdown]
# ## Where we had to choose
#
# - **Pearson's graph** has the absolute correlations of the training rows as weights, and as many
#   links as the causal graph. The paper gives no threshold.
# - **The true graph** has no weights of its own, so we give it the causal graph's mean weight.
# - **One random graph** serves all seeds.
# - **The GRU** has the same three layers and head as the rest, and reads the windows themselves.
#
# ## Key ideas
#
# - To credit a graph's *content*, compare it with a random graph as well as with none.
# - A graph that is followed by a layer that reads every node adds no information. It can only make
#   the same information easier or harder to learn.
# - Read a difference between two models beside the difference between two seeds.
#
# ## Exercises
#
# **1.** Does the causal graph's worth change with the distance ahead? Compute the share by which it
# cuts the MAE, step by step.

# %% tags=["solution"]
errors, cuts = results.errors(protocol), {}
for ahead in range(1, horizon + 1):
    ours, plain = (
        errors.score("MAE", label, None, causal_claims.step(ahead))
        for label in ("C-GCN-GRU", "C-GCN-GRU-NA")
    )
    cuts[f"t+{ahead}"] = show.with_interval(*interval(100 * (1 - ours / plain)), digits=2)
show.table(pd.Series(cuts, name="% cut (95% interval)"), "Below zero, the graph does harm.")

# %% [markdown]
# **2.** The paper says that the full model wins every ablation. Check that in its Tables 10 to 12.

# %% tags=["solution"]
winners = {}
for metric, sign in (("MAE", 1), ("RMSE", 1), ("R2", -1)):
    winners[metric] = (sign * reported.scores("cgcngru", metric, 10, 11, 12)).idxmin()
show.table(pd.DataFrame(winners), "The best variant in each of the paper's columns.")

# %% [markdown]
# On your own drive: `tbmbook run causal_ablations -p data drive.yml`.
