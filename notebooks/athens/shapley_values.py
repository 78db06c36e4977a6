# %% [markdown]
# # Shapley values by hand
#
# A model predicts 14 mm of settlement where 8 mm is usual. How much of the difference is due to
# each input? We work out the fair answer on a toy with four inputs, and check it against `shap`.
#
# *Covers section 2, equations 2 and 3 and Figure 2 of the Athens paper.*

# %% tags=["parameters"]
profile = "quick"

# %%
from itertools import combinations, permutations

import numpy as np
import pandas as pd

from tbmbook import plots
from tbmbook.chapter import show, start
from tbmbook.explain.shapley import shapley_values, worth

run = start("shapley_values", globals())

# %% [markdown]
# ## A toy tunnel
#
# Our model is short enough to read. The ground settles more when the pressure on the face is low
# and when the soil is weak, and most when both happen at once. A long stop adds a little. The
# fourth input, the cutterhead's torque, is logged but never used.


# %%
def model(rows: pd.DataFrame, joint: float = 3.0) -> np.ndarray:
    """Settlement in mm."""
    slack = (1.4 - rows["pressure"]) / 0.4  # bar below the usual, rescaled
    weak = (85 - rows["cohesion"]) / 10  # kPa below the usual, rescaled
    delay = rows["stop"] - 1  # hours above the usual
    return np.asarray(8 + 1.5 * slack + weak + joint * slack * weak + 0.1 * delay)


usual = pd.DataFrame({"pressure": [1.4], "cohesion": [85.0], "stop": [1.0], "torque": [10.0]})
section = pd.DataFrame({"pressure": [1.0], "cohesion": [75.0], "stop": [6.0], "torque": [12.0]})
both = pd.concat([usual, section]).set_axis(["usual", "our section"])
show.table(both.assign(settlement=model(both)), "In bar, kPa, hours, MN·m and mm.")

# %% [markdown]
# ## The trouble with one input at a time
#
# The obvious method starts from the usual section and changes the inputs one by one, crediting each
# with the change that it brings. Call the prediction with the inputs $S$ changed their *worth*
# $v(S)$ in millimetres. The credit then depends on the order.


# %%
def credits(order: tuple[str, ...]) -> pd.Series:
    """What each input adds to the prediction when the inputs change in this order."""
    worths = [worth(model, section, usual, list(order[:k]))[0] for k in range(len(order) + 1)]
    return pd.Series(np.diff(worths), order)[section.columns]


orders = pd.DataFrame({" → ".join(o): credits(o) for o in permutations(section.columns)}).T
show.table(orders.round(9).iloc[[0, 6]], "Two orders, and two answers (mm).")

# %% [markdown]
# Whichever of pressure and cohesion comes second is given all of their joint effect. No order is
# the right one, so Shapley's rule takes the mean over all of them.

# %% tags=["hide-input"]
figure, (axes,) = plots.panels(height=2.2)
for place, name in enumerate(orders):
    counts = orders[name].round(9).value_counts()
    axes.scatter(counts.index, [place] * len(counts), 14 * counts, plots.PALETTE[5])
axes.scatter([], [], 60, plots.PALETTE[5], label="credit in some orders (area: how many)")
axes.plot(orders.mean(), range(4), "D", color=plots.INK, label="mean: the Shapley value")
axes.set_yticks(range(4), orders.columns)
axes.set(xlabel="credit (mm)", ylim=(3.6, -0.6))
plots.legend_above(figure)
show.figure(
    figure,
    "How much does an input's credit depend on the order? All 24 orders are shown.",
    alt="Pressure and cohesion each get two different credits, with their mean halfway between. "
    "Stop gets one credit in every order, and torque none.",
)

# %% [markdown]
# ## Equation 2
#
# Many orders put the same set $S$ of inputs before input $i$. Weighting each set by its share of
# the $M!$ orders turns the mean over orders into a sum over sets:
#
# $$\varphi_i = \sum_{S \not\ni i} \frac{|S|!\,(M-|S|-1)!}{M!}\,
# \bigl[v(S \cup \{i\}) - v(S)\bigr].$$
#
# In practice no single section is "the usual one". An input outside $S$ takes its value from each
# row of a *background* table in turn, and the worth is the mean prediction.

# %%
show.source(worth, shapley_values)

# %%
steps = {}
for size, weight in enumerate([1 / 4, 1 / 12, 1 / 12, 1 / 4]):
    for others in combinations(["cohesion", "stop", "torque"], size):
        steps[", ".join(others) or "none"] = {
            "v(S)": worth(model, section, usual, list(others))[0],
            "with pressure": worth(model, section, usual, [*others, "pressure"])[0],
            "weight": weight,
        }
steps = pd.DataFrame(steps).T
steps["term"] = steps["weight"] * (steps["with pressure"] - steps["v(S)"])
show.table(steps, f"The eight terms for pressure, which sum to {steps['term'].sum():.3g} mm.")

# %% [markdown]
# ## The same answer from shap
#
# With 16 inputs there are 65,536 sets, so `shap` samples them or exploits the model's structure.
# With four, its `KernelExplainer` visits them all and must agree with us. We use a background of
# 30 sections scattered round the usual one.

# %%
scatter = np.random.default_rng(0).normal(size=(30, 4)) * [0.2, 5, 0.3, 1]
background = pd.DataFrame(usual.to_numpy() + scatter, columns=usual.columns)
ours = shapley_values(model, section, background).iloc[0]
import shap

explainer = shap.KernelExplainer(
    lambda x: model(pd.DataFrame(x, columns=usual.columns)), background
)
theirs = explainer.shap_values(section, silent=True, l1_reg=False)[0]
np.testing.assert_allclose(ours, theirs, atol=1e-9)
show.table(pd.DataFrame({"equation 2": ours, "shap": theirs}).round(9).T, "Shapley values (mm).", 6)

# %% [markdown]
# ## Three properties
#
# The paper rests its trust in SHAP on three properties. Each can be checked.
#
# **Local accuracy** (equation 3): the values add up to the prediction, starting from the *base
# value* $\varphi_0$, the background's mean prediction.

# %%
base, predicted = model(background).mean(), model(section)[0]
np.testing.assert_allclose(base + ours.sum(), predicted, atol=1e-9)
show.text(f"{base:.4f} + {ours.sum():.4f} = {predicted:.4f} mm, to within a tolerance of 1e-9.")

# %% [markdown]
# **Missingness**: an input that is absent gets nothing. An input is absent if it is the same in
# the section and in the background, or if the model never reads it, as with the torque.

# %%
absent = shapley_values(model, section.assign(stop=1.0), background.assign(stop=1.0)).iloc[0]
np.testing.assert_allclose(absent[["stop", "torque"]], 0, atol=1e-9)
show.table(absent.round(9).to_frame("mm").T, "With a stop of one hour everywhere.")

# %% [markdown]
# **Consistency**: if the model changes so that an input adds at least as much to every set, its
# value does not fall. A stronger joint effect is such a change for pressure and for cohesion.

# %%
stronger = {
    f"joint effect {joint}": shapley_values(lambda x, j=joint: model(x, j), section, usual).iloc[0]
    for joint in (0, 3, 6)
}
assert (np.diff(pd.DataFrame(stronger)) > -1e-9).all()
show.table(pd.DataFrame(stronger).round(9).T, "Shapley values against the usual section (mm).")
run.finish()

# %% [markdown]
# ## Where we had to choose
#
# - **The sets leave out $i$.** The paper prints the same weight for sets that contain $i$. The
#   weights sum to 1 only in the form above.
# - **Unknown inputs come from the background**, whatever the known ones are. That explains the
#   model, though it may ask about sections that could not exist.
#
# ## Key ideas
#
# - A Shapley value is an input's credit, averaged over every order in which inputs could change.
# - It answers "why this, and not the background?". Another background gives another answer.
# - The three properties say that the values are faithful to the *model*. They do not say that the
#   model is right about the ground.
#
# ## Exercises
#
# **1.** Explain the same section against a background of weak ground, with 75 kPa throughout. What
# becomes of cohesion's value, and of pressure's?

# %% tags=["solution"]
weak_ground = shapley_values(model, section, background.assign(cohesion=75.0)).iloc[0]
answers = pd.DataFrame({"usual ground": ours, "weak ground": weak_ground}).round(9)
show.table(
    answers.T, "Cohesion no longer sets the section apart, so pressure takes the joint effect."
)

# %% [markdown]
# **2.** The pressure is logged by two sensors that always agree. One model reads the first, and
# another the mean of both. They make the same predictions; do they get the same explanation?

# %% tags=["solution"]
twins = [table.assign(second=table["pressure"]) for table in (section, background)]
readers = {
    "first sensor": model,
    "mean of both": lambda x: model(x.assign(pressure=(x["pressure"] + x["second"]) / 2)),
}
answers = pd.DataFrame({name: shapley_values(f, *twins).iloc[0] for name, f in readers.items()})
show.table(answers.round(9).T, "No. How twins share their credit is an accident of the model.")

# %% [markdown]
# This chapter reads no data. [The next one](settlement.ipynb) builds the paper's model, and asks
# whether it is worth explaining.
