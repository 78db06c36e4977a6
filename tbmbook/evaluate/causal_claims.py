"""The 16 claims of the C-GCN-GRU paper, each with its test. A docstring states the statistic."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from tbmbook import causal
from tbmbook.data.columns import DEVIATIONS
from tbmbook.data.drive import Drive
from tbmbook.evaluate import reported
from tbmbook.evaluate.claims import Finding, NotTestable, claim
from tbmbook.evaluate.gains import beats
from tbmbook.evaluate.intervals import exact, interval, median_draws, resample_counts
from tbmbook.evaluate.paired import Errors, PerForecast, ratio

Findings = Iterator[Finding]

PROPOSED = "C-GCN-GRU"
RIVALS = ("LSTM", "CNN-LSTM", "BiGRU", "GCN-LSTM", "GWN", "MTGNN")
HEADS, TAILS = ("HDH", "VDH"), ("HDT", "VDT")

#: The links that section 4.3 discusses, as cause and effect.
NAMED_LINKS = (
    ("thrust", "rpm"),
    ("thrust", "torque"),
    ("HDH", "rpm"),
    ("torque", "penetration"),
    ("penetration", "HDT"),
    ("pressure_bottom", "pressure_left"),
    ("pressure_top", "HDH"),
    ("jack_up_down", "feed_flow"),
    ("feed_flow", "HDT"),
    ("pressure_left", "rpm"),
    ("feed_pressure", "rpm"),
)


def printed(metric: str) -> pd.DataFrame:
    """Tables 3 to 5 and 10 to 15: the paper's scores over all six steps, by label and target."""
    lags = reported.scores("cgcngru", metric, 3, 4, 5, by="setting")
    models = reported.scores("cgcngru", metric, *range(10, 16))
    table = pd.concat([models, lags.rename(lambda setting: f"{PROPOSED} ({setting})")])
    return table.assign(average=table[list(DEVIATIONS)].mean(axis=1))


def printed_by_step(metric: str) -> pd.DataFrame:
    """Tables 6 to 8: the proposed model's printed scores, by step ahead and target."""
    steps = reported.scores("cgcngru", metric, 6, 7, 8, by="horizon")
    return steps.drop("average").rename(int)


def step(ahead: int) -> PerForecast:
    """Picks the forecasts that reach so many rows ahead."""
    return lambda rows: rows["horizon"] == ahead


def quartiles(errors: Errors, label: str, target: str) -> np.ndarray:
    """`(3, draws)`: the quartiles of the signed error.

    A quantile is not a mean, but the share of errors below a level is. Each draw's shares at a
    ladder of levels are read backwards.
    """
    levels = errors.of(label, target)["error"].quantile(np.linspace(0, 1, 21)).to_numpy()

    def below(level: float) -> np.ndarray:
        return errors.mean(lambda rows: rows["error"] <= level, label, target)

    shares = np.transpose([below(level) for level in levels])
    return np.transpose([np.interp([0.25, 0.5, 0.75], draw, levels) for draw in shares])


def named_links(graphs: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """For each link of section 4.3 whose ends share a graph: whether the first such has it.

    `found` is for the paper's direction and `opposite` for the other. `chance` is the share of
    all ordered pairs that this graph links.
    """
    rows = []
    for cause, effect in NAMED_LINKS:
        if holders := [graph for graph in graphs if {cause, effect} <= set(graph.columns)]:
            linked, size = holders[0] > 0, len(holders[0])
            chance = (linked.to_numpy().sum() - size) / (size * (size - 1))
            rows.append((cause, effect, linked[effect][cause], linked[cause][effect], chance))
    return pd.DataFrame(rows, columns=["cause", "effect", "found", "opposite", "chance"])


def conditions(readings: pd.DataFrame) -> pd.DataFrame:
    """For each column, the share of `outliers` beyond three deviations, and its `drift`.

    The drift is the share of its variance that lies between the means of five equal stretches.
    """
    wild = (readings - readings.mean()).abs() > 3 * readings.std()
    levels = readings.groupby(np.arange(len(readings)) * 5 // len(readings)).transform("mean")
    drift = levels.where(readings.notna()).var() / readings.var()
    return pd.DataFrame({"outliers": wild.sum() / readings.count(), "drift": drift})


def _cuts_mae(errors: Errors, label: str, rivals: Sequence[str], part: str, each: bool) -> Findings:
    table = printed("MAE")
    known = table if {label, *rivals} <= set(table.index) else pd.DataFrame()
    return beats(errors, "MAE", label, rivals, known, part, each)


@claim("C-GCN-GRU has the lowest error of the seven networks on every target.")
def c1(errors: Errors) -> Findings:
    """The share by which it cuts the best rival's (a) MAE and (b) RMSE; above 0. On the same test
    rows, R² ranks models as RMSE does."""
    for part, metric in zip("ab", ("MAE", "RMSE"), strict=True):
        yield from beats(errors, metric, PROPOSED, RIVALS, printed(metric), part)


@claim("C-GCN-GRU beats a plain GRU on every target.")
def c2(errors: Errors) -> Findings:
    """The share by which it cuts the GRU's (a) MAE and (b) RMSE; above 0."""
    for part, metric in zip("ab", ("MAE", "RMSE"), strict=True):
        yield from beats(errors, metric, PROPOSED, ["GRU"], printed(metric), part)


@claim("Causal attention lowers the error.")
def c3(errors: Errors) -> Findings:
    """The share by which it cuts mean MAE (a) with the causal graph and (b) without; above 0."""
    yield from _cuts_mae(errors, PROPOSED, ["GCN-GRU"], "a", each=False)
    yield from _cuts_mae(errors, "C-GCN-GRU-NA", ["GCN-GRU-NA"], "b", each=False)


@claim("The causal graph beats a graph with no links.")
def c4(errors: Errors) -> Findings:
    """The share by which it cuts mean MAE (a) with attention and (b) without; above 0."""
    yield from _cuts_mae(errors, PROPOSED, ["C-GCN-GRU-NA"], "a", each=False)
    yield from _cuts_mae(errors, "GCN-GRU", ["GCN-GRU-NA"], "b", each=False)


@claim("A GCN on a graph with no links does worse than a plain GRU.")
def c5(errors: Errors) -> Findings:
    """The share by which the GRU cuts the MAE of (a) GCN-GRU-NA and (b) C-GCN-GRU-NA; above 0.
    The paper's own Table 10 has this on the tails only."""
    yield from _cuts_mae(errors, "GRU", ["GCN-GRU-NA"], "a", each=True)
    yield from _cuts_mae(errors, "GRU", ["C-GCN-GRU-NA"], "b", each=True)


@claim(
    "The causal graph beats a correlation graph, above all on the head's deviations. "
    "We add that it should beat a random graph."
)
def c6(errors: Errors) -> Findings:
    """(a) The share by which it cuts the MAE with Pearson's graph, (b) the mean of that share on
    the head minus that on the tail, and (c) the share by which it cuts the MAE with a random graph
    of the same density, a control of ours; above 0. The paper prints no figures."""
    pearson, random = (f"{PROPOSED} (graph={kind})" for kind in ("pearson", "random"))
    yield from _cuts_mae(errors, PROPOSED, [pearson], "a", each=True)
    if set(DEVIATIONS) <= set(errors.targets):
        head, tail = (
            np.mean([errors.gain("MAE", PROPOSED, pearson, target) for target in end], axis=0)
            for end in (HEADS, TAILS)
        )
        yield Finding("mean", interval(head - tail), part="b")
    else:
        yield Finding("mean", part="b", obstacle="it needs all four deviations as targets")
    yield from _cuts_mae(errors, PROPOSED, [random], "c", each=True)


@claim("A longest lag of 2 is best; 0 and 1 are far worse, and 3 is close.")
def c7(errors: Errors) -> Findings:
    """In mean MAE, the share by which lag 2 cuts the best of (a) all others and (b) lags 0 and 1,
    above 0; (c) the excess of lag 3 over lag 2, within 0.1."""
    zero, one, two, three = (f"{PROPOSED} (tau={tau})" for tau in range(4))
    yield from _cuts_mae(errors, two, [zero, one, three], "a", each=False)
    yield from _cuts_mae(errors, two, [zero, one], "b", each=False)
    table = printed("MAE")["average"]
    excess = interval(-errors.gain("MAE", three, two))
    yield Finding("mean", excess, table[three] / table[two] - 1, "c", above=-0.1, below=0.1)


@claim("Of the significance levels from 0.1 to 0.5, the AIC is smallest at 0.3.")
def c8(criteria: Mapping[str, pd.Series]) -> Findings:
    """The smallest AIC at another level minus that at 0.3, on each target's variables; above 0."""
    for target, aic in criteria.items():
        yield Finding(target, exact(aic.drop(0.3).min() - aic[0.3]))


@claim("The error rises with each step ahead, and R² is still above 0.9 at the sixth.")
def c9(errors: Errors) -> Findings:
    """(a) The smallest rise in MAE from one of six steps to the next, as a share, above 0; (b) R²
    at the sixth step, above 0.9."""
    if errors.table["horizon"].max() < 6:
        raise NotTestable("it needs a horizon of six rows")
    rises, sixth = printed_by_step("MAE").pct_change().min(), printed_by_step("R2").loc[6]
    for target in errors.targets:
        mae = np.array([errors.score("MAE", PROPOSED, target, step(h)) for h in range(1, 7)])
        rise = interval(ratio(mae[1:], mae[:-1]).min(axis=0) - 1)
        yield Finding(target, rise, rises.get(target, np.nan), "a")
        explained = interval(errors.score("R2", PROPOSED, target, step(6)))
        yield Finding(target, explained, sixth.get(target, np.nan), "b", above=0.9)


@claim("Overall, MAE is 1.29 mm, RMSE 1.79 mm and R² 0.96; VDT is easiest, and the head hardest.")
def c10(errors: Errors, drive: Drive) -> Findings:
    """Over the four deviations, (a) MAE and (b) RMSE below the paper's and (c) R² above it; (d) the
    share by which VDT's MAE is under the next easiest, and (e) the excess of the easier head
    deviation's MAE over the harder tail deviation's, above 0."""
    if set(DEVIATIONS) != set(errors.targets):
        raise NotTestable("it needs the four deviations as targets")
    in_mm = drive.step != "ring" and all(drive.units.get(t) == "mm" for t in DEVIATIONS)
    for part, metric in zip("abc", ("MAE", "RMSE", "R2"), strict=True):
        ours, theirs = (
            interval(errors.score(metric, PROPOSED)),
            printed(metric)["average"][PROPOSED],
        )
        if metric == "R2":
            yield Finding("mean", ours, theirs, part, above=theirs)
        elif in_mm:
            yield Finding("mean", ours, theirs, part, -np.inf, theirs)
        else:
            yield Finding("mean", part=part, obstacle="it is about mm, in rows 20 mm apart")
    draws = pd.DataFrame({target: errors.score("MAE", PROPOSED, target) for target in DEVIATIONS})
    both = draws, printed("MAE").loc[[PROPOSED], list(DEVIATIONS)]
    easiest = [1 - t["VDT"] / t.drop(columns="VDT").min(axis=1) for t in both]
    hardest = [t[list(HEADS)].min(axis=1) / t[list(TAILS)].max(axis=1) - 1 for t in both]
    yield Finding("VDT", interval(easiest[0].to_numpy()), easiest[1].item(), "d")
    yield Finding("mean", interval(hardest[0].to_numpy()), hardest[1].item(), "e")


@claim("No network's errors are biased, and C-GCN-GRU's are the least spread.")
def c11(errors: Errors) -> Findings:
    """(a) The largest of the seven networks' median errors, unsigned and as a share of that
    network's interquartile range, below 0.25; (b) the share by which C-GCN-GRU cuts the narrowest
    rival's range, above 0."""
    for target in errors.targets:
        boxes = [quartiles(errors, label, target) for label in (PROPOSED, *RIVALS)]
        low, median, high = np.swapaxes(boxes, 0, 1)
        spread = high - low
        bias = interval(ratio(np.abs(median), spread).max(axis=0))
        yield Finding(target, bias, part="a", above=-np.inf, below=0.25)
        yield Finding(target, interval(1 - ratio(spread[0], spread[1:].min(axis=0))), part="b")


@claim("On VDH, GCN-LSTM does worse than a plain LSTM.")
def c12(errors: Errors) -> Findings:
    """The share by which the LSTM cuts GCN-LSTM's MAE on VDH; above 0."""
    if "VDH" not in errors.targets:
        raise NotTestable("it needs VDH as a target")
    table = printed("MAE")["VDH"]
    gain = errors.gain("MAE", "LSTM", "GCN-LSTM", "VDH")
    yield Finding("VDH", interval(gain), 1 - table["LSTM"] / table["GCN-LSTM"])


@claim("C-GCN-GRU trains about 21% faster than GCN-LSTM, and needs the most memory.")
def c13(step_seconds: Mapping[str, np.ndarray], memory: Mapping[str, float]) -> Findings:
    """At the paper's sizes, (a) the share by which it cuts the time of GCN-LSTM's training step and
    (b) the excess of that step's memory over the hungriest rival's; above 0."""
    costs = reported.table("costs", "cgcngru", 16).pivot_table("value", "model", "metric")
    ours, rival = median_draws(step_seconds[PROPOSED]), median_draws(step_seconds["GCN-LSTM"], 1)
    times = costs["training_time"]
    yield Finding("mean", interval(1 - ours / rival), 1 - times[PROPOSED] / times["GCN-LSTM"], "a")
    here, there = (m[PROPOSED] / max(m[r] for r in RIVALS) - 1 for m in (memory, costs["memory"]))
    yield Finding("mean", exact(here), there, "b")


@claim("PCMCI+ finds eleven links that make engineering sense, such as thrust to torque.")
def c14(searches: Sequence[causal.Discovery], drive: Drive) -> Findings:
    """Of those links whose ends the data have, the share that is found in the paper's direction,
    minus the share of all pairs that is linked; above 0. The interval resamples the links."""
    if drive.simulated:
        raise NotTestable("the simulator's links were put there by us")
    links = named_links([causal.adjacency(found) for found in searches])
    if len(links) < 3:
        raise NotTestable("the data have both ends of fewer than three of the links")
    surplus = (links["found"] - links["chance"]).to_numpy(float)
    yield Finding("mean", interval(resample_counts(len(links)) @ surplus / len(links)))


@claim("Causal attention resists a hidden driver. The paper argues this but does not test it.")
def c15(toy: Errors, shifts: Mapping[str, PerForecast]) -> Findings:
    """On the toy, the share by which attention cuts MAE on the test rows where the hidden driver
    (a) has risen and (b) no longer moves the input; above 0."""
    for part, shift in zip("ab", ("risen", "cut off"), strict=True):
        ours, plain = (
            toy.score("MAE", f"{name} (toy)", None, shifts[shift]) for name in (PROPOSED, "GCN-GRU")
        )
        yield Finding("toy", interval(1 - ratio(ours, plain)), part=part)


@claim("Outliers are rare, the drive is close to stationary, and filtering improves the forecast.")
def c16(strict: Errors, checks: pd.DataFrame, drive: Drive) -> Findings:
    """For the median variable, (a) the share of readings beyond three deviations, below 0.01, and
    (b) the share of variance that lies between five stretches of the drive, below 0.1; (c) the
    share by which causally filtered inputs cut the MAE against measured values, above 0."""
    for part, name, limit in (("a", "outliers", 0.01), ("b", "drift", 0.1)):
        if drive.simulated:
            yield Finding("mean", part=part, obstacle="the simulator's spikes and strata are ours")
        else:
            yield Finding("mean", exact(checks[name].median()), part=part, above=-1, below=limit)
    yield from _cuts_mae(strict, f"{PROPOSED} (inputs=filtered)", [PROPOSED], "c", each=True)
