# %% [markdown]
# # Predicting settlement from 61 sections
#
# The street above a tunnel sinks by a few millimetres, and the paper predicts how far with an
# accuracy of 80%. We build its four networks, and ask what that figure is worth on so few rows.
#
# *Covers sections 4.1 and 4.2, Tables 1 to 5 and Figures 5 and 6 of the Athens paper.*

# %% tags=["parameters"]
data = "simulated"
profile = "quick"
protocol = "strict"
targets = None
seeds = None
device = "auto"
splits = 100
diameter = 9.49

# %%
import numpy as np
import pandas as pd

from tbmbook import metrics, plots
from tbmbook.chapter import show, start, tabular
from tbmbook.data.settlement_survey import GAUGES
from tbmbook.data.trough import trough
from tbmbook.evaluate import athens_claims, reported
from tbmbook.evaluate.athens_claims import ATV, WST
from tbmbook.evaluate.table_results import accuracy
from tbmbook.experiments.fit import Model
from tbmbook.experiments.table_fit import CONSTANT, LINEAR, SETTLEMENT_ANN
from tbmbook.models.dense import dense
from tbmbook.models.table_regressors import TroughFormula
from tbmbook.plots import schematics
from tbmbook.plots import tabular as figures
from tbmbook.preprocess.quantities import nearest
from tbmbook.preprocess.splits import split

run = start("settlement", globals(), kind="settlement")
study = tabular.open_study(run, "settlement")
unit = run.drive.label(study.target)

# %% [markdown]
# ## The trough
#
# A shield digs out slightly more ground than the finished tunnel fills. The excess, as a share of
# the tunnel's volume, is the *volume loss* $V_L$. It reaches the surface as a bell-shaped trough
# whose width grows with the depth $z_0$ of the tunnel's axis. At a distance $x$ to the side,
#
# $$S(x) = \frac{V_L\,\pi D^2/4}{\sqrt{2\pi}\,i}\,\exp\left(-\frac{x^2}{2i^2}\right),
# \qquad i = K z_0.$$
#
# In Athens the diameter $D$ is 9.49 m, $K$ is 0.5, and the axis lies one radius below the 14.31 m
# of cover.

# %% tags=["hide-input"]
depth, side = athens_claims.athens_depth(), np.linspace(-35, 35, 200)
figure, (axes,) = plots.panels(height=2.6)
for loss, axis in ((0.3, depth), (0.6, depth), (0.3, 10)):
    axes.plot(side, trough(loss, axis, offset=side), label=f"{loss}% lost, axis at {axis:.0f} m")
axes.set(xlabel="distance from the tunnel's axis (m)", ylabel="settlement (mm)", ylim=(20, 0))
plots.legend_above(figure)
show.figure(
    figure,
    "What sets the depth of the trough?",
    alt="Three troughs. Twice the volume loss doubles the depth; a shallower tunnel gives a "
    "narrower and deeper trough.",
)

# %%
table_1 = reported.table("volume_loss", "athens", 1)
centre = {"formula": trough(table_1["volume_loss_pct"], depth), "paper": -table_1["empirical_mm"]}
centre = pd.DataFrame(centre).set_axis(table_1["volume_loss_pct"].map("{}%".format))
show.table(centre.T, "After the paper's Table 1: the deepest settlement (mm), by volume loss.")

# %% [markdown]
# The formula turns a volume loss into a settlement, but it cannot say what the loss will be. That
# depends on the ground and on how the machine is driven, which is where a learned model comes in.
#
# ## The data
#
# A row is one surveyed section, with the machine's readings as it passed beneath. The paper's
# Tables 2 to 4 describe 16 inputs. Here is the same summary of ours, with the paper's beside each
# that it has too. The simulator is built to resemble them.

# %% tags=["hide-input"]
first = {name: split(study, name) for name in run.protocols}
numbers = first["published"].table.select_dtypes("number")
summary = numbers.agg(["mean", "std", "min", "max"]).T
printed = pd.concat(map(athens_claims.statistics, (2, 3, 4))).set_axis(list(GAUGES))
printed = printed[["unit", *summary]].reindex(summary.index)
show.table(
    pd.concat({"this run": summary, "paper": printed}, axis=1).rename(run.drive.label),
    f"The {len(numbers):,} rows of this run, and the paper's 61. The paper prints the limits of "
    "its grout volume and stop time the wrong way round.",
)
if categories := [name for name in first["published"].inputs if name not in numbers]:
    show.text(f"Categories, which get one input for each level: {show.listed(categories)}.")

# %% [markdown]
# The paper keeps a fifth of the rows for testing and does not say which. We read that as a
# shuffle, the `published` protocol. But neighbouring sections share their ground, so a shuffled
# test row has near-copies among the training rows. `strict` tests on an unbroken block instead,
# as if the model were taken to a stretch that it has not seen.

# %%
show.figure(
    figures.parts(first, unit, run.drive.step),
    "Which rows does each protocol test on? This is the first split of each.",
    alt="Settlement along the drive, twice. Under strict the test rows are the last fifth; under "
    "published they are scattered among the training rows.",
)

# %% [markdown]
# ## Four networks and three rivals
#
# The artificial neural network (ANN) has layers of 32 and 16 units. The paper trains it on all the
# variables (ATV), and again without the stop time (WST), the grout volume (WGV) or the excavated
# soil (WES).

# %% tags=["hide-input"]
all_variables = dense(first[protocol].values.shape[1], (32, 16))
show.figure(
    schematics.dense(all_variables, first[protocol].owners, "settlement"),
    "After the paper's Figure 5: how many weights are there to learn? Each line is one, and each "
    "unit has a bias.",
    alt="A column of inputs, joined by lines to a column of 32 units, then 16, then one output.",
)

# %%
show.source(dense)

# %%
inputs = [name for name in first["strict"].inputs if len(first["strict"].inputs) > 1]
removed = {
    "WST": nearest(inputs, "stop time"),
    "WGV": nearest(inputs, "grout volume"),
    "WES": nearest(inputs, "excavated soil", "speed"),  # the flow of soil follows the speed
}
variants = {"ATV": []} | {name: [column] for name, column in removed.items() if column}
size = sum(p.numel() for p in all_variables.parameters())
words = [
    f"{name} leaves out {show.literal(column)}" if column else f"no column serves for {name}"
    for name, column in removed.items()
]
show.text(
    f"On these data {'; '.join(words)}. ATV has **{size:,} weights**, and "
    f"{len(first[protocol].rows['train']):,} training rows to set them by."
)

# %% [markdown]
# The paper has no baseline, so we add three: a *constant*, the mean of the training rows; a
# *linear* model; and the *trough formula*, with one volume loss fitted to the whole drive.

# %%
rivals = [CONSTANT, LINEAR]
cover, axis = (nearest(numbers.columns[:-1], name) for name in ("cover", "axis depth"))
if column := cover or axis:
    to_axis = diameter / 2 if cover else 0.0
    options = {"depth": study.frame[column].abs() + to_axis}
    rivals.append(Model("trough formula", TroughFormula, options))
    radius = f" plus half of the `diameter` parameter, {diameter:g} m" if cover else ""
    show.text(f"The formula takes the depth of the axis to be {show.literal(column)}{radius}.")
else:
    show.text("No input named `overburden`, `cover` or `depth` varies, so the formula is left out.")

# %% [markdown]
# One split would give one lucky or unlucky number. We train everything on each of the five
# blocks, and on twenty shuffles.

# %%
fits = []
for name in run.protocols:
    for variant, without in variants.items():
        divided = tabular.divisions(run, study, name, tabular.SHUFFLES, without=without)
        network = SETTLEMENT_ANN.variant(f"features={variant}")
        fits += tabular.plan(run, [network, *rivals] if variant == "ATV" else [network], divided)
results = tabular.train(run, fits)
labels = sorted(results.labels, key=lambda label: not label.startswith("ANN"))

# %%
show.figure(
    figures.learning(results.under(protocol).of(ATV)[0]),
    f"How does ATV learn, on the first {protocol} split? When the validation loss stalls, "
    "training goes back to the best weights and halves its rate.",
    alt="Training and validation loss by epoch on a log scale, with the kept epoch marked.",
)

# %% [markdown]
# ## Scores
#
# The paper does not define its "average accuracy". We take it to be 100 less the mean percentage
# error. Its MSE and RMSE are marked as millimetres but seem to be on the scale from 0 to 1, so
# compare only the accuracy.

# %%
columns = [(metric, part) for metric in ("MSE", "RMSE") for part in ("train", "test")]
columns.append(("accuracy_pct", "test"))
table_5 = tabular.score_table(run, results, columns, athens_claims.printed(5), labels)
show.table(table_5, f"After the paper's Table 5: errors in {unit}, as means over the splits.")

# %% tags=["hide-input"]
points = table_5["accuracy, %", "test"]["published"]
sizes = study.frame[study.target].abs()
show.text(
    f"Under `published`, ATV's accuracy is **{points[ATV]:.0f}%**. A constant, which looks at no "
    f"input, scores **{points['constant']:.0f}%**."
)
if small := (sizes < sizes.mean() / 10).sum():
    show.text(
        f"The measure suits these data badly: {small} settlements are under a tenth of the mean "
        "size, and a small miss on one of them is a huge percentage. Any that are zero "
        "are not counted. Go by the RMSE."
    )

# %%
show.figure(
    figures.scores(results, "RMSE", unit, labels),
    "Can the models be told apart? Lines are 95% intervals over the splits.",
    alt="For each protocol, each model's mean test RMSE as a dot with an interval.",
)
for rival in rivals:
    show.text(tabular.against(results, ATV, rival.name))

# %%
show.figure(
    figures.parity(results, [label for label in (ATV, WST) if label in labels], unit),
    "After the paper's Figure 6: how close are the predictions, on the first split's test rows?",
    alt="For each protocol, predicted against measured settlement, with the line of equality.",
)

# %% [markdown]
# ## How much does a score move?
#
# The paper's four accuracies lie within 1.4 points, and come from one split with about 12 test
# rows. We keep the network and the data, and change nothing but the shuffle and the first weights.

# %%
shuffles = tabular.divisions(run, study, "published", splits)
models = [SETTLEMENT_ANN.variant("features=ATV"), CONSTANT]
repeats = tabular.train(run, tabular.plan(run, models, shuffles, run.seeds[:1]), record=False)
spread = pd.DataFrame({m.label: repeats.by_split("accuracy_pct", m.label) for m in models})
low, high = spread[ATV].quantile([0.05, 0.95])
show.text(
    f"Over {len(spread)} shuffles with {len(shuffles[0].rows['test'])} test rows each, nine in ten "
    f"of ATV's accuracies lie between **{low:.0f}% and {high:.0f}%**. The constant beats it on "
    f"{(spread['constant'] > spread[ATV]).mean():.0%} of the shuffles."
)

# %% tags=["hide-input"]
figure, (axes,) = plots.panels(height=2.7)
edges = np.histogram_bin_edges(spread.dropna(), 30)
for label, values in spread.items():
    axes.hist(values.dropna(), edges, color=plots.colour(label), alpha=0.65, label=label)
paper = athens_claims.printed(5)["accuracy_pct", "test"]
axes.axvspan(
    paper.min(), paper.max(), color=plots.INK, alpha=0.5, label="the paper's four networks"
)
axes.set(xlabel="test accuracy (%)", ylabel="shuffles")
axes.locator_params(axis="y", integer=True)
plots.legend_above(figure)
show.figure(
    figure,
    "Is the gap between the paper's networks wider than the luck of the split?",
    alt="Histograms of the network's and the constant's accuracy over the shuffles, with a narrow "
    "band that holds the paper's four scores.",
)

# %% [markdown]
# More shuffles do not make more data. The splits share their rows, so our intervals use the
# *corrected resampled t-test*: the variance of a mean over $J$ splits is taken as
# $s^2(1/J + 1/4)$, where $1/4$ is the ratio of test rows to the others. That is why twenty
# shuffles are enough to compare the networks.
#
# ## Verdicts

# %%
run.judge([athens_claims.a1, athens_claims.a2], {"none": table_1})
evidence = {name: results.under(name) for name in run.protocols}
run.judge([athens_claims.a3, athens_claims.a4, athens_claims.a5], evidence, study)
run.finish()

# %% [markdown]
# ## Where we had to choose
#
# - **Validation rows.** Early stopping needs some, so a fifth of the training rows serve. Under
#   `strict` they are one short block, and can favour a network that has barely begun to learn. Its
#   training error is then no better than the constant's, as in the recorded runs on the simulator
#   and on Bangkok.
# - **Scaling** to the range 0 to 1 uses all rows under `published`, and training rows under
#   `strict`. The paper says both.
# - **The schedule.** `full` and `paper` start at the printed rate of 0.001, with batches of 32 and
#   a patience of 20 epochs. `quick` starts at ten times that rate, with larger batches.
# - **The sign.** The paper counts settlement as negative; our data count it as positive.
# - **The simulator** has the paper's columns and ranges, but its effects and its noise are ours.
#   Its accuracy says nothing about Athens. Table 1's finite-element results cannot be redone.
#
# ## Key ideas
#
# - An accuracy means little until a constant's stands beside it.
# - With a dozen test rows, repeat the split before you rank models.
# - Shuffling asks how well a model fills in between known sections. Blocks ask how well it travels.
#
# ## Exercises
#
# **1.** A building can bear 10 mm of settlement. What volume loss may the Athens shield cause, with
# its axis at 10, 20 and 30 m?

# %% tags=["solution"]
allowed = {f"{axis} m": 10 / trough(1.0, axis) for axis in (10, 20, 30)}
show.table(pd.DataFrame(allowed, ["volume loss (%)"]), "Settlement is proportional to the loss.")

# %% [markdown]
# **2.** Predict each test row by the nearest training row along the drive, with no inputs at all.
# Under which protocol should that do better?

# %% tags=["solution"]
copied = {}
for name in run.protocols:
    for one in (fitted.fit.split for fitted in results.under(name).of("constant")):
        known, tested = one.rows["train"], one.rows["test"]
        after = known.searchsorted(tested).clip(1, len(known) - 1)
        closer = np.where(tested - known[after - 1] <= known[after] - tested, after - 1, after)
        pair = one.truth[tested], one.truth[known[closer]]
        copied[name, one.number] = {"RMSE": metrics.rmse(*pair), "accuracy, %": accuracy(*pair)}
show.table(pd.DataFrame(copied).T.groupby(level=0).mean(), "Copying the nearest training row.")

# %% [markdown]
# On [your own table](../guide/tables.md):
# `tbmbook run settlement -p data sections.csv -p diameter 6.3`.
