"""The runs that make up the record in `book/results/`, in the order in which they are made."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

SETTLEMENT = ("settlement", "settlement_shap")
PENETRATION = ("penetration_rate", "penetration_shap", "integrated_gradients")
MAIN = ("st_results", "causal_forecast")
ABLATIONS = ("st_ablations", "causal_ablations")
COMPARISONS = ("st_comparison", "causal_comparison")


@dataclass(frozen=True)
class Piece:
    """One execution of a chapter, without its exercises.

    Attributes:
        step: Pieces of a lower step are made first.
        more: Parameters beyond `data` and `profile`.
        without: Cells with this tag are left out, so that two pieces can share a long chapter.
        suffix: What tells its folder from those of its chapter's other pieces.
    """

    step: int
    data: str
    chapter: str
    profile: str = "full"
    more: Mapping[str, Any] = field(default_factory=dict)
    without: Literal["main", "sweep"] | None = None
    suffix: str = ""

    @property
    def name(self) -> str:
        """Its folder in the record."""
        return f"{self.data}/{self.profile}/{self.chapter}{self.suffix}"

    @property
    def parameters(self) -> dict[str, Any]:
        return {"data": self.data, "profile": self.profile, **self.more}

    @property
    def needs_gpu(self) -> bool:
        return self.profile == "paper"


def _pieces() -> Iterator[Piece]:
    yield from (Piece(1, "zj", chapter, without="sweep") for chapter in MAIN)

    for data in ("changsha", "bangkok", "simulated"):
        yield from (Piece(2, data, chapter) for chapter in SETTLEMENT)
    for data in ("guangzhou-foshan", "zj", "simulated"):
        yield from (Piece(2, data, chapter) for chapter in PENETRATION)
    yield from (Piece(2, data, "forecast") for data in ("zj", "hzw"))
    yield from (Piece(2, "zj", c) for c in ("transfer", "attitude_explanations", "your_model"))

    # A comparison always has both protocols, the second with one seed.
    yield from (Piece(3, "zj", c) for c in (*COMPARISONS, "st_ablations", "causal_attention"))
    yield Piece(3, "zj", "causal_ablations", without="sweep")
    yield Piece(3, "zj", "causal_ablations", without="main", suffix="-sweeps")
    published = {"protocol": "published"}
    once = published | {"seeds": [0]}
    yield Piece(3, "zj", "st_ablations", more=once, suffix="-published")
    yield Piece(3, "zj", "causal_ablations", more=once, without="sweep", suffix="-published")
    yield Piece(3, "zj", "causal_ablations", more=once, without="main", suffix="-published-sweeps")
    yield Piece(3, "zj", "causal_discovery")
    yield Piece(3, "zj", "causal_discovery", more=published, suffix="-published")

    one = {"targets": ["HDH"]}
    yield Piece(4, "zj", "st_training", more=one)
    yield Piece(4, "zj", "causal_forecast", more=one, suffix="-sweeps")
    yield from (Piece(4, "hzw", chapter) for chapter in (*COMPARISONS, *ABLATIONS))

    yield from (Piece(5, "simulated", c, more={"seeds": [0]}, without="sweep") for c in MAIN)

    yield from (Piece(6, "zj", chapter, "paper", without="sweep") for chapter in MAIN)
    yield Piece(6, "zj", "st_training", "paper", one)


def _first_looks(pieces: list[Piece]) -> Iterator[Piece]:
    """Minutes of work that give each shield claim an indicative verdict on a real drive."""
    shield = (p.chapter for p in pieces if p.chapter.startswith(("st_", "causal_")))
    return (Piece(0, "zj", chapter, "quick") for chapter in dict.fromkeys(shield))


PIECES = (*_first_looks(list(_pieces())), *_pieces())
