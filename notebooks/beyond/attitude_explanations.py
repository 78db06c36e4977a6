# %% [markdown]
# # What do the graph models listen to?
#
# Both shield papers hope that a graph makes their network attend to what really moves the shield.
# We ask the networks, with the Athens paper's tool, and hold their answers against the causal
# search and against the simulator's truth.
#
# *Goes beyond the papers, and joins all three. All scores are under the `strict` protocol.*

# %% tags=["parameters"]
data = "simulated"
profile = "quick"
targets = None
seeds = None
device = "auto"
tau_max = 2
alpha = 0.3

# %%
import numpy as np
import pandas as pd
import torch

from tbmbook.chapter import rivals, show, start, tables
from tbmbook.chapter.causal_study import Study, search
from tbmbook.data import shield
from tbmbook.errors import UnsuitableData
from tbmbook.evaluate.link_agreement import agreement, correlations, visible_causes
from tbmbook.evaluate.recorded import Record, full_size
from tbmbook.experiments.fit import BASELINES
from tbmbook.explain.methods import integrated_gradients
from tbmbook.explain.windows import Question, credit
from tbmbook.plots import credit as figures

run = start("attitude_explanations", globals())
drive, first = run.drive, run.targets[0]
tasks = [run.task(target) for target in run.targets]
if min(len(task.columns) for task in tasks) < 3:
    raise UnsuitableData(f"{drive.name}: ranking the operating columns takes at least two of them.")

# %% [markdown]
# ## Credit by variable and lag
#
# An engineer who is told "the head will sink" asks why. [Integrated
# gradients](../athens/integrated_gradients.ipynb) answer by sharing out the difference between this
# forecast, $f(x)$, and the forecast for a baseline $x'$ in which every reading is at its training
# mean. A window holds a reading for each variable $i$ and lag $\tau$, and each gets its credit:
#
# $$\mathrm{IG}_{i,\tau} = (x_{i,\tau} - x'_i) \int_0^1
# \frac{\partial f}{\partial x_{i,\tau}}\bigl(x' + \alpha\,(x - x')\bigr)\,d\alpha.$$
#
# We count lags back from the row that is forecast, as [PCMCI+](../c_gcn_gru/causal_discovery.ipynb)
# does, so a window's last row has lag 1. First a forecaster whose answer we know: the last
# deviation, plus half of what the jacks did three rows before.


# %%
class Known(torch.nn.Module):
    def forward(self, windows: torch.Tensor) -> torch.Tensor:
        return windows[:, -1, 2:] + 0.5 * windows[:, -3, :1]


toy = integrated_gradients(Known(), np.ones((1, 3, 3)), baseline=np.zeros(3)).values[0]
toy = pd.DataFrame(toy.T, ["jacks", "torque", "deviation"], ["lag 3", "lag 2", "lag 1"])
show.table(toy, "The credit for a window of ones, from a baseline of zeros.", digits=2)

# %% [markdown]
# ## The two networks
#
# These are the very fits of [the ST-GC-GRU chapter](../st_gc_gru/st_results.ipynb) and
# [the C-GCN-GRU chapter](../c_gcn_gru/causal_forecast.ipynb), from the cache if you have run those.
# Look at their skill first: a network that loses to "no change" has little to teach about tunnels.

# %%
study = Study(run, tau_max, alpha)
st_gc_gru = rivals.one_step(run.profile)["ST-GC-GRU"]
results = {
    "C-GCN-GRU": run.train(rivals.six_steps(study, BASELINES, run.targets)),
    "ST-GC-GRU": run.train(run.plan([st_gc_gru, *BASELINES], run.targets)),
}
names = ["ST-GC-GRU", "C-GCN-GRU"]
for name in names:
    show.text(tables.against(results[name], name, "persistence"))

# %% [markdown]
# We explain the first step ahead, at origins spread evenly over the test rows, and average the
# *size* of each credit, since the signs would cancel. As a control we also explain each network as
# it was before training.

# %%
networks = [outcome for name in names for outcome in results[name].select(name)]
origins = 8 if profile == "smoke" else 48
questions = [Question(one, origins, trained=state) for state in (True, False) for one in networks]
credits = credit(questions, None if profile in ("full", "paper") else 1)  # few need no workers
learnt = credits[credits["method"].isin(names)]
show.text(
    f"At up to {origins} origins, the credits for {show.literal(drive.label(first))} add up to the "
    f"difference in the forecast to within "
    f"{show.number(learnt.loc[learnt['target'] == first, 'gap'].max(), 2)}."
)

# %% [markdown]
# Beside them we lay the links that PCMCI+ finds on the training rows, and on the simulator the true
# ones. The simulator's lags are steps of 20 mm, so they can be drawn only for its regular log.

# %%
searches = {task.target: search(task, tau_max, alpha).links() for task in tasks}
found = pd.concat(links[links["effect"] == target] for target, links in searches.items())
marks = {"link found by PCMCI+": found}
if drive.simulated and drive.name == "simulated":
    marks["true link"] = shield.true_links()

# %% tags=["hide-input"]
show.figure(
    figures.by_lag(learnt[learnt["target"] == first], marks, drive.label(first)),
    f"Which readings move the forecast of {first}, and are they the linked ones? The scale is "
    "logarithmic. Lag 0 is the row to be forecast: PCMCI+ sees it, and the networks do not.",
    alt="Two heat maps of credit by variable and lag, one for each network, with links marked.",
)

# %% [markdown]
# How much of the credit is left for the operating variables at all? And does a network use the
# length of its window?

# %%
own, fits = learnt["variable"] == learnt["target"], ["method", "target", "seed"]
parts = {"own_history_pct": own, "last_row_pct": learnt["lag"] == 1}
shares = pd.DataFrame({part: learnt["credit"].where(rows, 0) for part, rows in parts.items()})
groups = [learnt[key] for key in fits]
totals = learnt["credit"].groupby(groups, sort=False).sum()
shares = 100 * shares.groupby(groups, sort=False).sum().div(totals, axis=0)

# %% tags=["hide-input"]
words = {"own_history_pct": "% to own history", "last_row_pct": "% to the last row"}
means = shares.groupby(["method", "target"], sort=False).mean().rename(columns=words)
skill = {name: results[name].errors("strict").summary("MAE", "persistence") for name in names}
ratios = pd.concat(skill.values()).set_index(["label", "target"])["value"]
means["MAE over persistence's"] = [ratios[fit] for fit in means.index]
show.table(means, "Where does the credit go, and how good is the forecast that it explains?")

# %% [markdown]
# ## Do the linked variables get the credit?
#
# The eye finds patterns in any heat map, so we count. Take two operating variables, one with a link
# into the target and one without. How often does the linked one get more credit? That share is the
# *AUC*: 1 for a perfect ranking, and 0.5 for a coin. Three controls tell what a score is worth.
#
# - **Chance.** With so few variables, a random order can score far from 0.5. We draw a thousand.
# - **An untrained network.** C-GCN-GRU has PCMCI+'s graph built in, so it might agree with PCMCI+
#   before it has learnt anything.
# - **A plain correlation** with the target's level, or with its change, which needs no network.

# %%
lags = int(np.clip(tau_max, 1, tasks[0].window))  # those that the search and both networks cover
plain = [
    correlations(task, lags, changes).assign(method=method, seed=run.seeds[0])
    for method, changes in {"correlation (level)": False, "correlation (change)": True}.items()
    for task in tasks
]
rankings = pd.concat([credits, *plain])
scored = {
    "PCMCI+, by variable": agreement(rankings, found),
    "PCMCI+, by lag too": agreement(rankings[rankings["lag"] <= lags], found, by_lag=True),
}

# %% [markdown]
# PCMCI+ is an estimate too. On the simulator we know better: each head is moved by its pair of
# jacks and two earth pressures. A tail only follows its head, but no network is given the head
# beside the tail, so the same three count as the tail's causes. PCMCI+ itself can now be scored as
# well, by the strength of its links.

# %%
if drive.simulated:
    truth = pd.concat(visible_causes(shield.true_links(), task.columns) for task in tasks)
    strengths = [
        study.graph(task)[task.target].rename_axis("variable").reset_index(name="credit")
        .assign(method="PCMCI+", seed=run.seeds[0], target=task.target)
        for task in tasks
    ]  # fmt: skip
    scored["True causes"] = agreement(pd.concat([rankings, *strengths]), truth)
else:
    show.text("Nobody knows the true causes on this drive. Run with `-p data simulated` for those.")

# %% tags=["hide-input"]
show.figure(
    figures.agreements(scored),
    "Does a network rank the linked inputs first, more surely than the controls do? There is a dot "
    "for each seed, over all targets. A dot in the grey band could be luck.",
    alt="For each set of links, a dot for each method's AUC over a grey band for chance.",
)

# %% tags=["hide-input"]
for reference, table in scored.items():
    mean = table.dropna().groupby("method", sort=False)[["AUC", "high"]].mean()
    if mean.empty:
        show.text(
            f"**{reference}:** all inputs are linked or none is, so there is no pair to rank."
        )
        continue
    control = mean["AUC"].drop([*names, "PCMCI+"], errors="ignore").idxmax()
    each = show.listed(f"{name} scores {mean.loc[name, 'AUC']:.2f}" for name in names)
    show.text(
        f"**{reference}:** {each}. The best control, {control}, scores "
        f"{mean.loc[control, 'AUC']:.2f}. Above the range of chance: "
        f"{show.listed(mean.index[mean['AUC'] > mean['high']])}."
    )
if len(recorded := full_size(Record().scores("attitude_explanations"), "AUC")):
    links = recorded["setting"].str.removeprefix("links=")
    recorded = recorded.assign(method=recorded["model"], links=links)
    table = recorded.pivot_table("value", "method", ["run", "links"], sort=False)
    show.table(table, "The AUC at the papers' sizes, as the mean of the seeds.", digits=2)

# %% [markdown]
# Credit describes the network, and not the ground. A variable can earn it by standing in for a
# cause, or for the stretch of tunnel in which it had some value. And a true cause can go without,
# if it moves the shield by less in one row than the guidance system can resolve.

# %% tags=["hide-input"]
# The numbers of this page go to scores.csv, beside the networks' errors.
rows = shares.reset_index().melt(fits, var_name="metric").assign(setting="")
for reference, table in scored.items():
    table = table.rename(columns={"low": "AUC_chance_low", "high": "AUC_chance_high", "p": "AUC_p"})
    table = table.drop(columns="pairs").melt(["method", "seed"], var_name="metric")
    rows = pd.concat([rows, table.assign(setting=f"links={reference}", target="all")])
rows = rows.dropna().rename(columns={"method": "model"})
run.record("scores", rows.assign(protocol="strict", horizon=1, split="test"))
run.finish()

# %% [markdown]
# ## Where we had to choose
#
# - **The baseline** is the mean training row. [Another
#   baseline](../athens/integrated_gradients.ipynb) asks another question. This one favours
#   variables that have drifted far from their mean.
# - **By variable**, credit is summed over the window, and a link counts at any lag, 0 included, as
#   it does in C-GCN-GRU's graph. A link of unknown direction counts as a link into the target.
#   **By lag too**, only the lags that both the networks and the search cover are ranked.
# - **Chance** uses one random order of the variables for all targets and lags, since a head and its
#   tail are not independent trials. The band is for one dot: among many, one may leave it by luck.
#
# ## Key ideas
#
# - An attribution tells what a network uses. A causal search tells what the data suggest. Neither
#   is the truth, and they need not agree.
# - Agreement means little until chance, an untrained network and a plain correlation stand beside
#   it.
# - Ask whether a model has skill before you ask why.
#
# ## Exercises
#
# **1.** Credit is not usefulness. Hold every operating variable at its training mean, so that only
# the target's own history is left. Do the forecasts get worse?

# %% tags=["solution"]
muted = {}
for name in names:
    for outcome in results[name].select(name, first)[:1]:
        task = outcome.fit.task
        windows, measured = task.windows("test"), task.truth[task.ahead("test")]
        windows[..., :-1] = task.values[task.parts == 0, :-1].mean(axis=0)
        with torch.no_grad():
            without = torch.cat(list(map(outcome.network(), torch.tensor(windows).split(128))))
        muted[name] = {
            "with them": np.abs(outcome.forecasts() - measured).mean(),
            "without": np.abs(task.unscale(without.numpy()) - measured).mean(),
        }
show.table(pd.DataFrame(muted).T, f"Test MAE on {drive.label(first)}, over each network's steps.")

# %% [markdown]
# **2.** A push of the jacks takes time to show. Does C-GCN-GRU lean more on the operating variables
# for its sixth step than for its first?

# %% tags=["solution"]
outcome, leaning = results["C-GCN-GRU"].select("C-GCN-GRU", first)[0], {}
for step in (1, 6):
    sizes = credit([Question(outcome, origins, step)]).groupby("variable")["credit"].sum()
    leaning[f"t+{step}"] = 100 * (1 - sizes[first] / sizes.sum())
show.table(
    pd.Series(leaning, name="%"), f"The operating variables' share of the credit for {first}."
)

# %% [markdown]
# On your own drive: `tbmbook run attitude_explanations -p data drive.yml`.
