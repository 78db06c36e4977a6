import numpy as np
import pytest

from tbmbook.chapter.show import number


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (0.99996, "1.00"),
        (9.996, "10.0"),
        (-0.012345, "−0.0123"),
        (12345.6, "12,346"),
        (np.float32(2.5), "2.50"),
        (np.int64(7), "7"),
        (0.0, "0"),
        (np.nan, "–"),
    ],
)
def test_a_number_has_three_figures_once_it_is_rounded(value, shown):
    assert number(value) == shown
