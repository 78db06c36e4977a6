# %% [markdown]
# # Does one tunnel teach another?
#
# A new drive starts with no data of its own, just when a forecast would be most welcome. We train
# [the forecaster](forecast.ipynb) on one drive and use it on another, with none, 50 and 200 rows of
# the new one, and ask whether a simulator can stand in for a real drive.
#
# *Takes up what the shield papers leave as future work: carrying a model to another project.
# Everything here is under the `strict` protocol.*

# %% tags=["parameters"]
data = "simulated"
profile = "quick"
targets = None
window = 3

# %%
import numpy as np
import pandas as pd

from tbmbook import plots
from tbmbook.chapter import forecasting, show, start, tables
from tbmbook.evaluate.intervals import interval
from tbmbook.evaluate.paired import ratio
from tbmbook.evaluate.results import Results
from tbmbook.forecast import HORIZON, Settings, replay
from tbmbook.forecast.scoring import mean_ratio, outcomes
from tbmbook.forecast.transfer import experience, first_origin, ramp

run = start("transfer", globals())
run.seeds = run.seeds[:1]  # nothing here is trained at random
drive = forecasting.latest(run.drive, 15_000)
if len(drive.frame) < len(run.drive.frame):
    show.text(f"Only the drive's last {len(drive.frame):,} rows are used, as if they were all.")
baselines = forecasting.baselines(run, drive)

# %% [markdown]
# ## The teachers
#
# This run's drive plays the new tunnel. Its teachers are two simulated drives, one logged every
# 20 mm and one once a ring. When the new tunnel is a real one, the public drives teach it too.

# %%
teachers = forecasting.teachers(run)

# %% tags=["hide-input"]
portraits = {}
for name, each in {f"{drive.name} (the new drive)": drive, **teachers}.items():
    shown = each.targets[0]
    steps = each.frame[shown].iloc[: len(each.frame) * 7 // 10].diff()
    portraits[name] = {
        "rows": len(each.frame),
        "a row is": "a ring" if each.step == "ring" else "a row of the log",
        "shown for": each.label(shown),
        "mean step": steps.abs().mean(),
        "one step with the next": steps.rank().autocorr() if steps.nunique() > 2 else np.nan,
    }
show.table(
    pd.DataFrame.from_dict(portraits, orient="index"),
    "How alike are the drives? The last column is a rank correlation, on the first 70% of rows.",
)
if drive.simulated:
    show.text(
        "**No real tunnel takes part in this run.** One simulator teaching another of the same "
        "equations is the easiest case. For simulator to field and field to field, run "
        "`tbmbook run transfer -p data hzw`, which downloads the public drives."
    )
for each in teachers.values():
    if each.credit:
        show.text(show.literal(each.credit))

# %% [markdown]
# ## What can be carried over?
#
# Not the levels: one crew holds the head 20 mm low, another holds it high. Not the operating
# inputs, for each machine has its own sensors. What may carry is *how a shield moves*: how long a
# drift lasts, how soon the crew steers back, how the tail follows. The forecaster learns that in
# units of each drive's own usual step, and keeps it as two sums,
# $A = \sum_i w_i \mathbf{x}_i \mathbf{x}_i^\top$ and $\mathbf{b} = \sum_i w_i \mathbf{x}_i y_i$.
# To transfer is to start the new drive's sums from the teacher's:
#
# $$\boldsymbol\beta = (\lambda I + c A_\text{teacher} + A_\text{new})^{-1}
# (c \, \mathbf{b}_\text{teacher} + \mathbf{b}_\text{new}).$$
#
# The factor $c$ makes the teacher worth a fixed number of rows, however long it was. So its word
# is all there is at first, and the new drive soon outvotes it.

# %%
lessons = {"no teacher": None} | {name: experience(each, drive) for name, each in teachers.items()}
show.text(f"A teacher is worth {Settings().borrowed:g} rows of the new drive.")

# %% [markdown]
# ## The experiment
#
# We pretend that the new drive began just before its test rows: 0, 50 or 200 rows before. The
# forecaster sees nothing earlier. It learns from those rows and then stops learning, so that every
# variant is scored on the same rows with just the knowledge that its label says.

# %%
first = first_origin(drive, baselines)
amounts = [rows for rows in (0, 50, 200) if rows <= first]
fits = outcomes(replay(drive), baselines)  # for comparison: the whole drive, always learning
for teacher, lesson in lessons.items():
    for rows in amounts:
        forecasts = replay(drive, experience=lesson, since=first - rows, learn_until=first + 1)
        fits += outcomes(forecasts, baselines, f"{teacher}, {rows} rows")

ours = Results(fits)
run.record("scores", ours.scores().query("split == 'test'"))
run.record("predictions", ours.predictions())
errors = Results([*fits, *baselines.outcomes]).errors("strict")

# %% tags=["hide-input"]
draws = {
    (teacher, rows): mean_ratio(errors, f"tbmbook ({teacher}, {rows} rows)")
    for teacher in lessons
    for rows in amounts
}
whole = mean_ratio(errors, "tbmbook")
figure, (axes,) = plots.panels(height=3.4)
for place, teacher in enumerate(lessons):
    value, low, high = np.transpose([interval(draws[teacher, rows]) for rows in amounts])
    at = np.arange(len(amounts)) + 0.05 * (place - len(teachers) / 2)
    tint = (plots.INK, *plots.PALETTE[:3], plots.PALETTE[4])[place]
    axes.plot(at, value, "o-", color=tint, label=teacher)
    axes.vlines(at, low, high, color=tint)
axes.axhline(1, color=plots.GREY, linestyle="--", label="no change")
axes.axhline(whole[0], color=plots.colour("tbmbook"), linestyle=":", label="the whole drive")
axes.set_xticks(range(len(amounts)), map(str, amounts))
axes.set(xlabel=f"{drive.step}s of the new drive learned", ylabel="test MAE over persistence's")
plots.legend_above(figure, columns=4)
show.figure(
    figure,
    "What is a teacher worth, and for how long? Lower is better. Bars are 95% intervals.",
    alt="For each teacher, the error against the number of the new drive's rows that were learned.",
)

# %% tags=["hide-input"]
headings = {rows: f"{rows} {drive.step}s" for rows in amounts}
cells = pd.Series({key: show.with_interval(*interval(found)) for key, found in draws.items()})
show.table(
    cells.unstack(sort=False).rename(columns=headings),
    "Test MAE over persistence's, as the mean over targets and six steps, with 95% intervals.",
)
show.text(
    f"With all of its own rows, and learning throughout, the forecaster scores "
    f"{show.with_interval(*interval(whole))}; the linear model, fitted to the training rows, "
    f"{show.with_interval(*interval(mean_ratio(errors, 'linear')))}."
    + ("" if 200 in amounts else " This drive is too short to give 200 rows before its test rows.")
)
tables.show_recorded_skill("transfer")

# %% [markdown]
# ## Did the teacher help?
#
# The intervals above overlap more than they need to, for all variants meet the same hard rows. The
# fair test is paired: each teacher against no teacher, with the same rows of the new drive. With
# none, the untaught forecaster can only say "no change", and set aside what looks like a spike.

# %% tags=["hide-input"]
lines = []
for teacher in teachers:
    gains = {n: interval(ratio(draws[teacher, n], draws["no teacher", n])) for n in amounts}
    parts = [
        f"with {headings[n]} {forecasting.standing(gain)} no teacher, at "
        f"{show.with_interval(*gain)} times the error"
        for n, gain in gains.items()
    ]
    lines.append(f"- **{teacher}:** {'; '.join(parts)}.")
show.text("\n".join(lines))

# %% [markdown]
# A teacher can do harm, which is called *negative transfer*. To see where that would come from,
# compare what the drives teach. Here is each one's answer to a question with physical meaning.

# %% tags=["hide-input"]
answered = drive.targets[:2]
figure, panels = plots.grid(len(answered), row_height=2.2, sharey=True)
question = ramp(drive)
own = {"the new drive": replay(drive, learn_until=first + 1).experience}
for place, (name, lesson) in enumerate((own | {t: lessons[t] for t in teachers}).items()):
    answer = replay(question, experience=lesson, learn_until=0)
    tint = (plots.colour("tbmbook"), *plots.PALETTE[:3], plots.PALETTE[4])[place]
    for end, axes in enumerate(panels):
        change = answer.predicted[-1, end] - answer.last[-1, end]
        look = {"marker": "."} if place else {"linewidth": 5, "alpha": 0.4}
        axes.plot(range(HORIZON + 1), [0, *change], color=tint, label=name, **look)
        axes.set(title=answered[end], xlabel="steps ahead")
panels[0].set_ylabel("change, in usual steps")
plots.legend_above(figure)
show.figure(
    figure,
    f"{answered[0]} has just risen by one usual step in each of four rows, while all else stood "
    "still. What does each drive expect next? The broad line is the new drive's own answer.",
    alt="Lines of the forecast change over six steps, one for each drive that was learned from.",
)

# %%
run.finish()

# %% [markdown]
# ## Where we had to choose
#
# - **The rows just before the test rows** stand for the start of a drive. A real launch is
#   rougher than that, and its first rings may teach less.
# - **A row is a row.** A teacher logged every 20 mm is not resampled for a drive logged by the
#   ring. That need not harm: the simulated 20 mm log taught zj better than the simulated rings.
# - **The teacher's worth** was chosen on the first 80% of the two public drives, as was the rest
#   of the forecaster. They are therefore not quite strangers to it. Your drive is.
# - **A target that is no deviation**, such as pitch, is taught by the teacher's HDH.
#
# ## Key ideas
#
# - Carry over what is the same from site to site, in units that are the same.
# - Compare a taught model with an untaught one that has the same rows, and with no change.
# - A simulator teaches its own equations. Only a real drive can tell if they were the right ones.
# - Give the teacher a weight that the new drive can outvote.
#
# ## Exercises
#
# **1.** Trust the last teacher far more, and far less. Try weights of 10 to 10,000 rows, with 50
# rows of the new drive. Which rows should you score, if you mean to choose a weight from this?

# %% tags=["solution"]
teacher, begin = list(teachers)[-1], first_origin(drive, baselines, "validation")
trials = baselines.select("persistence")
for worth in (10, 100, 1000, 10_000):
    taught = replay(
        drive, Settings(borrowed=worth), lessons[teacher], max(begin - 50, 0), begin + 1
    )
    trials += outcomes(taught, baselines, f"worth {worth}")
checks = Results(trials).errors("strict", "validation")
found = {label: interval(mean_ratio(checks, label)) for label in checks.labels[1:]}
show.table(
    pd.DataFrame(found, index=["ratio", "low", "high"]).T,
    f"Taught by {teacher}. A choice is made on the validation rows, never on the test rows.",
)

# %% [markdown]
# **2.** On site nobody would stop the learning. Start with no rows of the new drive and keep
# learning through the test rows. How much of each teacher's effect is left?

# %% tags=["solution"]
trials = baselines.select("persistence")
for teacher, lesson in lessons.items():
    trials += outcomes(replay(drive, experience=lesson, since=first), baselines, teacher)
online = Results(trials).errors("strict")
found = {
    teacher: {
        "stopped": draws[teacher, 0][0],
        "learning": mean_ratio(online, f"tbmbook ({teacher})")[0],
    }
    for teacher in lessons
}
show.table(pd.DataFrame(found).T, "Test MAE over persistence's, starting from no rows.")

# %% [markdown]
# To see what the public drives can teach yours: `tbmbook run transfer -p data drive.yml`.
# [The guide](../guide/forecasting.md) shows how to start from an earlier drive of your own.
