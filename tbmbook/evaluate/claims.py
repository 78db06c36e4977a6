"""From a claim's test to its verdict, by one rule for all claims."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from tbmbook.evaluate.intervals import Interval
from tbmbook.parameters import PROFILE_NAMES

HOLDS = "holds"
IN_PART = "holds in part"
INCONCLUSIVE = "inconclusive"
REVERSED = "reversed"
NOT_TESTABLE = "not testable here"
NO_VERDICT = "no verdict"

_NO_EFFECT = Interval(math.nan, math.nan, math.nan)


class NotTestable(LookupError):
    """The evidence cannot speak to the claim. The message says why."""


@dataclass(frozen=True)
class Finding:
    """One measurement, which supports its claim if it lies between `above` and `below`.

    Attributes:
        part: The letter of the claim's part, where it has several.
        reported: The paper's value of the same statistic.
        obstacle: Why nothing could be measured, in place of an effect.
    """

    target: str
    effect: Interval = _NO_EFFECT
    reported: float = math.nan
    part: str = ""
    above: float = 0.0
    below: float = math.inf
    obstacle: str = ""

    @property
    def verdict(self) -> str:
        value, low, high = self.effect
        if self.obstacle or math.isnan(value):
            return NOT_TESTABLE
        if self.above < low and high < self.below:
            is_gain = (self.above, self.below) == (0, math.inf)
            return IN_PART if is_gain and value < self.reported / 2 else HOLDS
        return REVERSED if high < self.above or low > self.below else INCONCLUSIVE


@dataclass(frozen=True)
class Claim:
    """A paper's claim with its one test.

    Attributes:
        words: The claim in plain words.
        statistic: What the test measures and what counts as support, part by part.
        smallest: The smallest profile at which the test means anything.
    """

    id: str
    words: str
    statistic: str
    test: Callable[..., Iterable[Finding]]
    smallest: str = "quick"


def claim(words: str, smallest: str = "quick") -> Callable[[Callable[..., Any]], Claim]:
    """Make a claim of a test function: its name is the id and its docstring the statistic."""

    def make(test: Callable[..., Iterable[Finding]]) -> Claim:
        statistic = " ".join((test.__doc__ or "").split())
        return Claim(test.__name__.upper(), words, statistic, test, smallest)

    return make


def claim_id(name: str) -> str:
    """The claim that a row of `judge` belongs to: "S13" for "S13a"."""
    return name.rstrip("abcdefgh")


def kind(verdict: str) -> str:
    """A verdict without the mark that calls it indicative."""
    return verdict.removesuffix(" (indicative)")


def overall(verdicts: Iterable[str]) -> str:
    """A claim's verdict from those of its targets and parts."""
    found = set(verdicts)
    if found & {HOLDS, IN_PART}:
        return HOLDS if found == {HOLDS} else IN_PART
    return next((weak for weak in (REVERSED, INCONCLUSIVE) if weak in found), NOT_TESTABLE)


def judge(claim: Claim, *evidence: Any, profile: str, seeds: int) -> pd.DataFrame:
    """Run a claim's test: a first row, with the target "all", and then one for each finding.

    `smoke` gives no verdict, and one from `quick` or from a single seed is marked as indicative.
    """
    try:
        findings = list(claim.test(*evidence))
    except NotTestable as why:
        findings = [Finding("all", obstacle=str(why))]
    too_small = PROFILE_NAMES.index(profile) < PROFILE_NAMES.index(claim.smallest)

    def row(finding: Finding, verdict: str) -> dict[str, Any]:
        reason = finding.obstacle
        if profile == "smoke":
            verdict = NO_VERDICT
        elif too_small:
            verdict, reason = NOT_TESTABLE, f"it needs the {claim.smallest} profile"
        elif verdict != NOT_TESTABLE and (profile == "quick" or seeds < 2):
            verdict += " (indicative)"
        effect, low, high = finding.effect
        return {
            **{"claim": claim.id + finding.part, "target": finding.target, "verdict": verdict},
            **{"effect": effect, "low": low, "high": high, "reported": finding.reported},
            "reason": reason,
        }

    rows = [row(finding, finding.verdict) for finding in findings]
    if [(f.part, f.target) for f in findings] != [("", "all")]:
        verdict = overall(finding.verdict for finding in findings)
        obstacle = findings[0].obstacle if findings and verdict == NOT_TESTABLE else ""
        rows.insert(0, row(Finding("all", obstacle=obstacle), verdict))
    return pd.DataFrame(rows)
