from dataclasses import replace

import pandas as pd
import pytest
import torch

from tbmbook.data.drive import Drive
from tbmbook.evaluate.carry_over import by_input_range, by_split
from tbmbook.experiments.fit import Fit, Model, Outcome
from tbmbook.experiments.training import Training
from tbmbook.preprocess import prepare


class Capped(torch.nn.Module):
    """Continues a ramp exactly, but never beyond the top of the training range."""

    def __init__(self, shape):
        super().__init__()
        self.unused = torch.nn.Parameter(torch.zeros(1))

    def forward(self, windows):
        return (2 * windows[:, -1] - windows[:, -2]).clamp(max=1) + 0 * self.unused


def test_a_model_that_cannot_extrapolate_is_perfect_in_training_and_ever_worse_after():
    ramp = Drive("ramp", pd.DataFrame({"HDH": map(float, range(200))}), (), ("HDH",))
    fit = Fit(Model("capped", Capped), prepare(ramp, "HDH"), Training(epochs=1))
    ratios = by_split(Outcome(fit, fit.compute(lambda done: None)))
    # It stays at 139 while the ramp runs from 140 to 159, and then from 160 to 199.
    assert ratios.to_dict() == pytest.approx(
        {"train": 0, "validation": 10.5, "test": 40.5}, abs=1e-3
    )


class Misled(torch.nn.Module):
    """Exact on a ramp, but off by ten rows for each unit that its input lies beyond its range."""

    def __init__(self, shape):
        super().__init__()
        self.unused = torch.nn.Parameter(torch.zeros(1))

    def forward(self, windows):
        last, rise = windows[:, -1, 1:], windows[:, -1, 1:] - windows[:, -2, 1:]
        beyond = (windows[:, -1, :1] - 1).relu()
        return last + rise * (1 + 10 * beyond) + 0 * self.unused


def test_the_cost_of_an_input_beyond_its_range_is_found_and_clipped_away():
    frame = pd.DataFrame(dict.fromkeys(["thrust", "HDH"], range(1, 201)), dtype=float)
    task = prepare(Drive("ramp", frame, ("thrust",), ("HDH",)), "HDH")
    # The scaled thrust swings from 0 to 1, and then stands at 1.5 for the last ten rows.
    planted = task.values.copy()
    planted[:, 0] = [0, 1] * 95 + [1.5] * 10
    task = replace(task, values=planted)
    fit = Fit(Model("misled", Misled), task, Training(epochs=1))
    found = by_input_range(Outcome(fit, fit.compute(lambda done: None)))
    # The 40 test windows end at rows 159 to 198, and nine of them at 190 or later.
    assert list(found) == pytest.approx([100 * 9 / 40, 0, 5, 5 * 9 / 40, 0], abs=1e-3)
