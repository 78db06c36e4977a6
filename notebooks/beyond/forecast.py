# %% [markdown]
# # A forecast that an engineer could trust
#
# Where will the shield be in six steps, how sure is that, and will it leave the tolerance? We build
# a forecaster that answers all three, and that says so when it knows no more than "no change".
#
# *Takes up what the two shield papers leave as future work: several steps ahead, uncertainty, the
# shield's physics, and decay by real distance. Everything here is under the `strict` protocol.*

# %% tags=["parameters"]
data = "simulated"
profile = "quick"
targets = None
seeds = None
device = "auto"
window = 3
tolerance = 50.0

# %%
from dataclasses import replace
from time import perf_counter

import numpy as np
import pandas as pd
from torch.nn.functional import l1_loss

from tbmbook import plots
from tbmbook.chapter import forecasting, show, start, tables
from tbmbook.evaluate.intervals import interval
from tbmbook.evaluate.paired import Errors, ratio
from tbmbook.evaluate.results import Results
from tbmbook.experiments.fit import PERSISTENCE, Model
from tbmbook.experiments.profiles import PROFILES
from tbmbook.forecast import HORIZON, Settings, crossing, features, ladder, next_steps, replay
from tbmbook.forecast.learner import Regression
from tbmbook.forecast.log import PLANES
from tbmbook.forecast.scoring import mean_ratio, outcomes, with_bands
from tbmbook.forecast.sensor import watch
from tbmbook.models.repaired import RepairedSTGCGRU
from tbmbook.models.st_gc_gru import STGCGRU
from tbmbook.plots import forecasts as figures
from tbmbook.plots import horizons, outlook

run = start("forecast", globals())
drive = run.drive
baselines = forecasting.baselines(run)
tasks = {outcome.fit.task.target: outcome.fit.task for outcome in baselines.outcomes}

# %% [markdown]
# In a hurry? [The next six steps](#the-next-six-steps) are at the end.
#
# ## How a shield moves
#
# A shield is a steel tube some ten metres long, held by the ground. It cannot jump, so the best
# first guess of where it will be is where it is, and what is left to forecast is the *increment*.
# It turns slowly, so an increment tends to go on. And its tail passes through the hole that its
# head has cut, so the head's past is the tail's future. We look for both on the training rows: does
# the change over some rows go with the change over as many rows before them?

# %% tags=["hide-input"]
mates = {a: b for pair in PLANES for a, b in (pair, pair[::-1]) if b in drive.frame}
figure, panels = plots.grid(len(tasks), row_height=1.7, sharex=True, sharey=True)
for axes, (target, task) in zip(panels, tasks.items(), strict=True):
    names = [target, *([mates[target]] if target in mates else [])]
    training = task.parts == 0
    levels = drive.frame.loc[task.rows[training], names].groupby(task.segments[training])
    spans = [2**power for power in range(9) if 2**power <= max(training.sum() / 20, 2)]
    for name, label in zip(names, ("its own", "the other end's"), strict=False):
        pairs = [(-levels[target].diff(-span), levels[name].diff(span)) for span in spans]
        links = [pd.concat(pair, axis=1).corr("spearman").iloc[0, 1] for pair in pairs]
        axes.semilogx(spans, links, ".-", base=2, label=f"{label} earlier change")
    axes.axhline(0, color=plots.GREY, linewidth=0.8)
    axes.set_title(target)
figure.supxlabel(f"{drive.step}s over which each change is taken")
figure.supylabel("rank correlation")
plots.legend_above(figure)
show.figure(
    figure,
    "What foretells the next change? Above zero a movement goes on, and below it turns back. Over "
    "very short spans that is noise and rounding; over long ones it is the operator steering back.",
    alt="For each target, the correlation of its next change with its own last change and with "
    "that of the shield's other end, against the span of the changes.",
)

# %% [markdown]
# ## The forecaster
#
# For each plane, horizontal and vertical, we forecast the change of the head and of the tail from
# features $\mathbf{x}_t$ of their last rows. There is one set of coefficients for each end and each
# step $h$, and the two planes share them, which doubles the examples:
#
# $$\hat y_{t+h} = y_t + s_t \, \boldsymbol\beta_h^\top \mathbf{x}_t .$$
#
# The unit $s_t$ is the usual size of a step so far, so one setting serves rings and 20 mm rows,
# millimetres and degrees. The features are the speed, the drift, and the distance from where the
# shield has lately been and from the design axis, for the operator steers back. Their weights may
# change with how rough and how steady the last rows were.

# %%
show.source(features.motion)

# %% [markdown]
# The coefficients come from a ridge regression that is never finished. Six rows after each forecast
# its outcomes are known, and it becomes an example. Old examples fade, and one that was missed by
# far counts for less, as under Huber's loss:
#
# $$\boldsymbol\beta_h = \Big(\lambda I + \sum_i w_i \mathbf{x}_i \mathbf{x}_i^\top\Big)^{-1}
# \sum_i w_i \mathbf{x}_i \, \frac{y_{i+h} - y_i}{s_i}, \qquad
# w_i \propto e^{-(t-i)/m} \min\Big(1, \frac{\text{usual error}}{|\text{error}_i|}\Big).$$

# %%
show.source(Regression.learn)

# %% [markdown]
# A second, more heavily penalised regression adds what the operating inputs tell of the first one's
# errors. Last, the change is shrunk by the share of such changes that has lately come true.
#
# ### Spikes
#
# A guidance system sometimes reports a position that is wrong by a hand's breadth or more, and a
# survey sometimes shifts it for good. On arrival the two look the same. So the forecaster doubts a
# very large jump for one row, and keeps count of whether such jumps have stayed on this drive.
# Here is a toy with one of each.

# %% tags=["hide-input"]
toy = np.random.default_rng(0).normal(size=60).cumsum()
toy[25] += 120
toy[42:] += 60
figure, (axes,) = plots.panels(height=2.5)
axes.plot(toy, ".", color=plots.INK, label="reading")
believed = watch(toy, starts=np.zeros(60, dtype=int)).level
axes.plot(believed, color=plots.colour("tbmbook"), label="believed on arrival")
axes.set(xlabel="row", ylabel="deviation (mm)")
plots.legend_above(figure)
show.figure(
    figure,
    "What does doubt cost? The spike is ignored, and the real shift is believed one row late.",
    alt="Readings with one spike and one lasting shift, and a line that follows only the shift.",
)

# %% [markdown]
# ## Does it beat "no change"?
#
# `replay` runs the forecaster along the whole drive, and returns what it would have said at every
# row. We score the last 20% against what was measured, on the same origins as persistence and a
# linear autoregression. The measure is the MAE as a ratio to persistence's, taken for each target
# and step and then averaged. Tables and figures call our forecaster `tbmbook`.

# %%
began = perf_counter()
forecasts = replay(drive)
lower, upper = forecasts.band
seconds = perf_counter() - began

ours = Results(outcomes(forecasts, baselines))
predictions = with_bands(ours.predictions(), forecasts)
run.record("scores", ours.scores())
run.record("predictions", predictions)
errors = Results([*ours.outcomes, *baselines.outcomes]).errors("strict")

# %% tags=["hide-input"]
groups = {drive.label(target): [target] for target in tasks} | {"all": list(tasks)}
draws = {
    model: {name: mean_ratio(errors, model, group) for name, group in groups.items()}
    for model in ("tbmbook", "linear")
}
cells = pd.DataFrame(draws).map(lambda found: show.with_interval(*interval(found)))
show.table(cells, "Test MAE over persistence's, with 95% intervals. Lower is better.")
skill = interval(draws["tbmbook"]["all"])
over_linear = interval(ratio(draws["tbmbook"]["all"], draws["linear"]["all"]))
show.text(
    f"Over all, the forecaster is **{forecasting.standing(skill)} no change**, and "
    f"{forecasting.standing(over_linear)} the linear model. Learning, forecasting and the bands "
    f"took {seconds:.1f} s for the whole drive, or {1000 * seconds / len(lower):.2f} ms a row."
)
tables.show_recorded_skill("forecast", ["tbmbook", "linear"])

# %% tags=["hide-input"]
show.figure(
    horizons.by_step(errors, drive, ["tbmbook", "linear", "persistence"]),
    "How does the error grow with the steps ahead? The band is the forecaster's 95% interval.",
    alt="For each target, the MAE of the three models against the number of steps ahead.",
)

# %% [markdown]
# Which parts earn their place? We switch them off one at a time. This is a question of design, so
# it is asked of the validation rows.

# %%
switches = {
    "no pairing of head and tail": Settings(pairs=False),
    "fixed weights in rough and calm": Settings(regimes=False),
    "no operating inputs": Settings(operating=False),
    "every jump believed": Settings(spikes=False),
}
fits = [*ours.outcomes, *baselines.select("persistence")]
for name, settings in switches.items():
    fits += outcomes(replay(drive, settings), baselines, name)
checks = Results(fits).errors("strict", "validation")

# %% tags=["hide-input"]
whole = mean_ratio(checks, "tbmbook")
costs = {name: ratio(mean_ratio(checks, f"tbmbook ({name})"), whole) for name in switches}
show.table(
    pd.Series(
        {name: show.with_interval(*interval(c), 4) for name, c in costs.items()}, name="ratio"
    ),
    "Validation error over the whole forecaster's. Above 1, the part helps on this drive.",
)

# %% [markdown]
# ## How sure is it?
#
# A *conformal* band needs no theory of the errors: it is as wide as nine in ten of the recent
# ones. Ours makes two changes for a drive, whose ground keeps changing. Each error is divided by
# the sensor's unrest $u_t$ at the origin, so that the band widens as soon as the ride gets rough.
# And a factor $k$ rises with each miss and falls with each hit, once the outcome has arrived:
#
# $$\hat y_{t+h} \pm k \, u_t \, q_{0.9}, \qquad
# \log k \leftarrow \log k + \gamma \, (\text{miss} - 0.1).$$
#
# So $k$ can rest only where one outcome in ten is a miss.

# %% tags=["hide-input"]
show.figure(
    outlook.bands(predictions, forecasts),
    "Does the band hold the outcome? These are the last forecasts, six steps ahead. An outcome "
    "beyond a panel is marked at its edge.",
    alt="For each target, the forecast and its band along the drive, with the measured values.",
)

# %%
banded = predictions.assign(
    inside=predictions["measured"].between(predictions["lower"], predictions["upper"]),
    width=predictions["upper"] - predictions["lower"],
)
summary = banded.pivot_table("width", "target", "horizon", sort=False).add_prefix("width at ")
summary.insert(0, "% inside", 100 * banded.groupby("target")["inside"].mean())
show.table(summary.rename(drive.label), "The 90% bands on the test rows: coverage and mean width.")

# %% tags=["hide-input"]
held = Errors(banded)
shares = [held.mean(lambda rows: rows["inside"], "tbmbook", target) for target in tasks]
coverage = show.with_interval(*interval(100 * np.mean(shares, axis=0)))
show.text(
    f"Over all targets and steps, the share of outcomes inside the band is **{coverage}** per "
    "cent. That is a rate over many rows, and no promise for any one: misses come in runs."
)

# %% [markdown]
# ## Will it leave the tolerance?
#
# We lay the six errors of each of the last 200 forecasts over the new one, and count the paths that
# cross the tolerance. That share is the *chance of crossing*. An alarm is useful only while the
# shield is still inside, so only those origins are scored. Its rival is the rule that any site
# could use: sound the alarm at 80% of the tolerance.

# %%
tested = np.flatnonzero(np.isin(forecasts.origins, predictions["origin"]))
cases = crossing.cases(forecasts, tolerance, tested)
rules = {
    "chance of 1 in 4 or more": cases["chance"] >= 0.25,
    "chance of 1 in 10 or more": cases["chance"] >= 0.1,
    "the forecast itself crosses": cases["predicted"] > tolerance,
    "last reading at 80% of the tolerance": cases["last"] >= 0.8 * tolerance,
}
counts = pd.DataFrame({name: crossing.tally(on, cases["crossed"]) for name, on in rules.items()}).T

# %% tags=["hide-input"]
if cases.empty:
    show.text("No target in millimetres was inside the tolerance, so there is no alarm to score.")
else:
    show.table(counts, f"Alarms for ±{tolerance:g} mm within six steps, of {len(cases):,} cases.")
    show.text(
        f"The chances add up to {cases['chance'].sum():.0f} crossings, and "
        f"{cases['crossed'].sum()} came. A case is one target at one origin, so a single excursion "
        "counts up to six times, and small differences between rules mean little."
    )

# %% tags=["hide-input"]
if cases["crossed"].any():
    show.figure(
        outlook.alarms(cases),
        "At the same number of false alarms, which rule foresees more? Higher is better.",
        alt="Two rising curves of hits against false alarms, as each rule's threshold is lowered.",
    )

# %% [markdown]
# An alarm is not steering advice. The forecast assumes that the crew will steer as it has so far,
# and nothing here tests what another setting of the jacks would do.
#
# ## What repairs the papers' network?
#
# The same ideas can be given to [ST-GC-GRU](../st_gc_gru/st_results.ipynb), one at a time: forecast
# a change from changes, train on the absolute error so that spikes do not rule the loss, and show
# it all the deviations. Only its input and its output change. We take the variant whose GRU
# [steps through time](../st_gc_gru/st_ablations.ipynb), which trains several times as fast.

# %%
show.source(RepairedSTGCGRU.forward)

# %% tags=["hide-input"]
size = PROFILES["smoke" if profile == "smoke" else "quick"]
target = next(iter(tasks))
stretch = forecasting.latest(drive, PROFILES["quick"].rows)
stretch = stretch if forecasting.can_score(run, stretch, target) else drive
cut = f", from the drive's last {len(stretch.frame):,} rows"
show.text(
    f"To keep this short, the networks forecast {show.literal(target)} alone, at the `{size.name}` "
    f"size{cut if len(stretch.frame) < len(drive.frame) else ''}."
)

# %%
sizes = size.sized(hidden=128, channels=32, dense=64, dropout=0.2) | {"over": "time"}
on_levels = Model("ST-GC-GRU", STGCGRU, sizes, "levels")
on_changes = Model("ST-GC-GRU", RepairedSTGCGRU, sizes, "increments")
robust = replace(size.training, loss=l1_loss)
informed = ladder.with_deviations(stretch, run.task(target, stretch, horizon=HORIZON))
task = {"targets": [target], "horizon": HORIZON, "inputs": len(informed.inputs)}

fits = run.plan([on_levels, on_changes], [target], None, size.training, stretch, horizon=HORIZON)
fits += run.plan(
    [on_changes.variant("with a robust loss")], [target], None, robust, stretch, horizon=HORIZON
)
fits += run.plan(
    [on_changes.variant("with all deviations"), PERSISTENCE],
    training=robust,
    drive=informed,
    **task,
)

# %% [markdown]
# The last repair concerns the graph, whose edges fade with the number of *rows* between two
# readings. Where rows are unevenly spaced, they might better fade with the *distance*. On an even
# log the two are the same, so there we drop 40% of the rows at random and test the pair on what is
# left.

# %%
as_logged = ladder.uneven(informed)
spaced = informed if as_logged else ladder.thinned(informed)
by_rows = on_changes.variant("with all deviations" if as_logged else "thinned, decay by rows")
by_distance = on_changes.variant(
    "with decay by distance" if as_logged else "thinned, decay by distance", distance=True
)
pair = []
if forecasting.can_score(run, spaced, target):
    pair = run.plan([by_rows, PERSISTENCE], training=robust, drive=spaced, **task)
    plain = run.plan([by_distance], training=robust, drive=spaced, **task)
    pair += [ladder.with_advance(fit, spaced) for fit in plain]

# %% tags=["hide-input"]
trained = [run.train(group) for group in (fits, pair) if group]
rungs = {}
for found in (results.errors("strict") for results in trained):
    rungs |= {m: mean_ratio(found, m) for m in found.labels if m not in (*rungs, "persistence")}
beside = Results([*outcomes(forecasts, trained[0]), *trained[0].select("persistence")])
rungs["tbmbook"] = mean_ratio(beside.errors("strict"), "tbmbook")
table = pd.DataFrame([{"label": m, **interval(found)._asdict()} for m, found in rungs.items()])
figure, (axes,) = plots.panels(height=2.8)
figures.intervals(axes, table, reference=1)
axes.set_xlabel(f"test MAE of {target} over persistence's (dashed line); lower is better")
show.figure(
    figure,
    "What does each repair buy? Each keeps those above it. Lines are 95% intervals."
    + ("" if as_logged else " The thinned pair is set against persistence on the thinned log."),
    alt="Dots with intervals for the network after each repair, and for the book's forecaster.",
)

# %% tags=["hide-input"]
labels = [
    f"ST-GC-GRU ({s})"
    for s in ("levels", "increments", "with a robust loss", "with all deviations")
]
repairs = {
    "increments for levels": labels[0:2],
    "a robust loss": labels[1:3],
    "all deviations as inputs": labels[2:4],
} | ({"decay by distance": [by_rows.label, by_distance.label]} if pair else {})
effects = {}
for name, (before, after) in repairs.items():
    effect = interval(ratio(rungs[after], rungs[before]))
    effects[name] = show.with_interval(*effect), f"{forecasting.standing(effect)} the step before"
show.table(
    pd.DataFrame(effects, index=["error, after over before", "which is"]).T,
    "Each repair against the step before it."
    + (
        " With one seed, the intervals leave out the luck of training."
        if len(run.seeds) == 1
        else ""
    )
    + ("" if pair else " Too few rows are left after thinning to test decay by distance."),
)

# %% [markdown]
# ## The next six steps
#
# This is what a shift needs: the forecast from the last row, from above (plan) and from the side
# (profile), against the tolerance.
# Beside it stands the forecaster's skill over its last 200 forecasts, for one that has
# stopped working should say so. `tbmbook run` writes all of it to `forecast.csv`.

# %%
ahead = next_steps(forecasts, tolerance)
run.record("forecast", ahead)
run.finish()
show.figure(
    outlook.fan(forecasts, ahead),
    "Where is the shield going? Each panel has its own scale, and shows the tolerance if near.",
    alt="For each target, the last readings and a band for the next six steps.",
)

# %% tags=["hide-input"]
forecasting.outlook(ahead, drive)

# %% [markdown]
# ## Where we had to choose
#
# - **One setting for all drives.** It was chosen on the first 80% of the two public drives and of
#   simulated ones. Other models had been scored on the public drives' test rows before, so those
#   rows are not untouched. [The guide](../guide/forecasting.md) has the figures and their limits.
# - **The forecaster keeps learning** through the test rows, from outcomes already observed. The
#   linear model and the networks are fitted once, and see `window` rows where it sees 96.
# - **A step is a row**: a ring on one drive, 20 mm on another, where six give little warning.
# - **Forecasts are rounded** to the sensor's resolution, and a sensor that has stood still for
#   twelve rows is forecast to stay there.
#
# ## Key ideas
#
# - Forecast the change. A model that has learned nothing then says "no change", a good start.
#   On both real drives, that was nearly all of what the repairs gained for ST-GC-GRU.
# - A band is a claim that can be checked: count how often it held, and look at its width.
# - Judge an alarm against a plain rule at the same number of false alarms.
# - A forecaster should carry its own recent score.
#
# ## Exercises
#
# **1.** Add spikes of 200 to 500 mm to one reading in a hundred. Score the forecasts against the
# *clean* readings, with the watch for spikes and without. How much does each lose?

# %% tags=["solution"]
random, names = np.random.default_rng(0), list(drive.targets)
shape = (len(stretch.frame), len(names))
spikes = (random.random(shape) < 0.01) * random.uniform(200, 500, shape)
spiky = replace(stretch, frame=stretch.frame.assign(**(stretch.frame[names] + spikes)))
runs = {
    "clean": replay(stretch),
    "spikes, watched": replay(spiky),
    "spikes, all believed": replay(spiky, Settings(spikes=False)),
}
late = slice(len(runs["clean"].origins) * 8 // 10, None)
misses = {name: np.abs(f.predicted - runs["clean"].measured)[late] for name, f in runs.items()}
maes = {
    name: pd.DataFrame(miss.mean(axis=2), columns=names).mean() for name, miss in misses.items()
}
show.table(pd.DataFrame(maes).rename(drive.label), "MAE over the last fifth of the rows.")

# %% [markdown]
# **2.** Draw the plainest conformal band: the 90th percentile of the validation errors, fixed for
# good. Does it keep its promise on the test rows, and in each third of them?

# %% tags=["solution"]
calibration = ours.errors("strict", "validation").table
fixed = calibration["error"].abs().groupby([calibration["target"], calibration["horizon"]])
reach = banded.join(fixed.quantile(0.9).rename("reach"), on=["target", "horizon"])["reach"]
inside = {
    "fixed": (banded["predicted"] - banded["measured"]).abs() <= reach,
    "adaptive": banded["inside"],
}
third = pd.qcut(banded["place"], 3, labels=["first third", "second third", "last third"])
show.table(100 * pd.DataFrame(inside).groupby(third).mean(), "Outcomes inside the band, in %.")

# %% [markdown]
# For the next six steps of your own drive: `tbmbook run forecast -p data drive.yml --out ahead`.
