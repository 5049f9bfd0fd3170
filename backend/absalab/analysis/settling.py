"""Whether an interval settles a claim, and saying so in a sentence."""

from typing import Literal, NamedTuple

from absalab.analysis.contrasts import Effect

NEGLIGIBLE = 1.5  # points
POINTS = "points"
_MOST_SEEDS = 1000

Reason = Literal["leaves out 0", "leaves out the published gain", "lies within 1.5 points of 0"]


class EffectAgainstPaper(NamedTuple):
    """Our effect beside the published one, and whether its interval settles the claim."""

    effect: Effect
    published: float | None = None
    unit: str = POINTS

    @property
    def reason(self) -> Reason | None:
        """What the interval does that settles the claim."""
        low, high = self.effect.low, self.effect.high
        if not low <= 0 <= high:
            return "leaves out 0"
        if self.published is not None and not low <= self.published <= high:
            return "leaves out the published gain"
        if self.unit == POINTS and max(-low, high) <= NEGLIGIBLE:
            return "lies within 1.5 points of 0"
        return None

    def seeds_to_settle(self) -> int | None:
        """In all, if the effect stays as it is. None if the test sets are too small for any number."""
        for seeds in range(len(self.effect.by_seed), _MOST_SEEDS + 1):
            if self._replace(effect=self.effect.with_seeds(seeds)).reason:
                return seeds
        return None

    def in_words(self) -> str:
        """To follow the contrast's name and a colon."""
        effect, unit = self.effect, self.unit
        interval = f"{effect.low:+.1f} to {effect.high:+.1f}"
        paper = "" if self.published is None else f"; the paper reports {self.published:+.1f}"
        match self.reason:
            case "leaves out 0":
                return f"{effect.value:+.1f} {unit} (95% interval {interval}){paper}."
            case "leaves out the published gain" if (self.published or 0) > effect.high:
                return f"any gain is under {_rounded_up(effect.high)} {unit}{paper}."
            case "leaves out the published gain":
                return f"any loss is under {_rounded_up(-effect.low)} {unit}{paper}."
            case "lies within 1.5 points of 0":
                widest = _rounded_up(max(-effect.low, effect.high))
                return f"any difference is under {widest} {unit}, either way{paper}."
        return f"it could be anything from {interval} {unit}{paper}."

    def remedy(self, runs_a_seed: int) -> str:
        """What would settle the claim."""
        seeds = self.seeds_to_settle()
        if seeds is None:
            return "The test sets are too small to settle an effect of this size, however many runs are made."
        runs = (seeds - len(self.effect.by_seed)) * runs_a_seed
        return f"If the effect stays as it is, {runs:,} more runs ({seeds} seeds in all) would settle it."


def _rounded_up(bound: float) -> str:
    """So that "under" stays true."""
    return f"{max(bound + 0.05, 0.1):.1f}"
