"""A study, as its TOML file declares it: arms to train on each data set, and claims to judge by them."""

import tomllib
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from absalab.errors import AbsaError, first_line, unknown

_DECLARED = Path(__file__).with_name("declared")
_MOST_CONFIGURATIONS = 10_000

Value = bool | int | float | str
Grid = dict[str, Value | Annotated[list[Value], Field(min_length=1)]]  # a list is swept
Names = Annotated[list[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]


class _Declared(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Arm(_Declared):
    """Any key that is not named here is one of the recipe's settings."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: Grid

    recipe: str
    only: Names = []  # the data sets that it is trained on, if not all of the study's
    also: Names | dict[str, Names] = []  # further training data: for all data sets, or by data set
    on: dict[str, Grid] = {}  # settings for one data set alone
    quick: Grid = {}  # settings for that preset alone
    paper: Grid = {}
    published: dict[str, float] = {}  # by data set

    def training_data(self, data: str) -> tuple[str, ...]:
        further = self.also.get(data, []) if isinstance(self.also, dict) else self.also
        return (data, *further)

    def grid(self, data: str, preset: str) -> Grid:
        for_preset = self.paper if preset == "paper" else self.quick
        return {**(self.model_extra or {}), **for_preset, **self.on.get(data, {})}


class ContrastSide(_Declared):
    """One arm, or several: the one that dev ranks `best` or `worst`, or their `mean`."""

    arms: Names = Field(min_length=1)
    pick: Literal["best", "worst", "mean"] = "best"
    measure: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_names(cls, given: Any) -> Any:
        return given if isinstance(given, dict) else {"arms": given}


class Contrast(_Declared):
    """A minus B. Or, if they are given, A's change from `a_from` minus B's from `b_from`."""

    says: str
    a: ContrastSide
    b: ContrastSide
    a_from: ContrastSide | None = None
    b_from: ContrastSide | None = None
    margin: float | None = Field(None, gt=0)  # the claim is then that A and B are this close
    decides: bool = True
    only: Names = []  # the data sets to pool, if not all of the study's
    published: dict[str, float] = {}  # by data set

    def terms(self) -> list[tuple[int, ContrastSide]]:
        signed = ((1, self.a), (-1, self.b), (-1, self.a_from), (1, self.b_from))
        return [(sign, side) for sign, side in signed if side]


class Claim(_Declared):
    says: str
    contrasts: list[Contrast] = Field(min_length=1)

    @model_validator(mode="after")
    def _can_be_decided(self) -> Self:
        if not any(contrast.decides for contrast in self.contrasts):
            raise ValueError("no contrast decides it")
        return self


class Setup(NamedTuple):
    """All that is needed to train, but a seed."""

    recipe: str
    preset: str
    data: tuple[str, ...]
    settings: dict[str, Value]
    test: str
    folds: int = 0


class GridCell(NamedTuple):
    """One row of a study's table: an arm, at one point of its grid."""

    arm: str
    name: str
    point: dict[str, Value]
    candidates: list[Setup]  # among which dev chooses

    def is_among(self, names: Collection[str]) -> bool:
        """A claim may name the cell itself, or its whole arm."""
        return self.name in names or self.arm in names


class Study(_Declared):
    title: str
    data: Names = Field(min_length=1)  # each is trained on by itself; claims are judged on their mean
    ours: Names = []  # those of `data` that the paper does not use
    seeds: int = Field(3, ge=1, le=1000)  # fixed before the runs
    folds: int = Field(0, ge=0, le=20)  # if set, scores come from cross-validation over all of a data set
    aside: bool = False  # its claims are further evidence on another study's claims of the same names
    test: str | None = None  # scored in place of the data's own test split
    measure: str | None = None  # by default, the task's main score
    search: Grid = {}  # tried for every arm alike
    search_seeds: int | None = Field(None, ge=1)  # if set, further seeds train the search's winner alone
    arms: dict[str, Arm] = Field(min_length=1)
    claims: dict[str, Claim] = {}

    @model_validator(mode="before")
    @classmethod
    def _share(cls, given: dict[str, Any]) -> dict[str, Any]:
        """What `[every]` holds goes into each arm."""
        given = dict(given)
        shared, arms = given.pop("every", {}), given.get("arms")
        if isinstance(shared, dict) and isinstance(arms, dict):
            given["arms"] = {
                name: shared | arm if isinstance(arm, dict) else arm for name, arm in arms.items()
            }
        return given

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.folds == 1 or (self.folds and self.test):
            raise ValueError("cross-validation needs two folds or more, and no separate `test`")
        cells = [
            cell for data in self.data for preset in ("quick", "paper") for cell in self.cells(data, preset)
        ]
        known = {name for cell in cells for name in (cell.arm, cell.name)}
        for claim in self.claims:
            strangers = self.arms_of(claim) - known
            if strangers:
                raise unknown("arm", min(strangers), known)
        return self

    def sides_of(self, claim: str) -> list[ContrastSide]:
        return [side for contrast in self.claims[claim].contrasts for _, side in contrast.terms()]

    def arms_of(self, claim: str) -> set[str]:
        return {name for side in self.sides_of(claim) for name in side.arms}

    def cells(self, data: str, preset: str) -> list[GridCell]:
        found = []
        for name, arm in self.arms.items():
            if arm.only and data in self.data and data not in arm.only:
                continue
            grid = arm.grid(data, preset)
            both = grid.keys() & self.search.keys()
            if both:
                raise AbsaError(f"The arm {name!r} sets {min(both)}, which the search is to choose.")
            for point in _points(grid):
                swept = [f"{key}={point[key]}" for key in grid if isinstance(grid[key], list)]
                candidates = [
                    Setup(
                        arm.recipe,
                        preset,
                        arm.training_data(data),
                        point | tried,
                        self.test or data,
                        self.folds,
                    )
                    for tried in _points(self.search)
                ]
                found.append(GridCell(name, " ".join([name, *swept]), point, candidates))
                if len(found) * len(candidates) > _MOST_CONFIGURATIONS:
                    raise _too_large()
        return found


def read_study(path: Path) -> Study:
    try:
        declared = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise AbsaError(f"Cannot read the study {path.name}: {first_line(error)}") from error
    return checked_study({"title": path.stem} | declared, path.name)


def checked_study(declared: Mapping[str, Any], origin: str) -> Study:
    """`origin` says where it was written, in the message about a fault."""
    try:
        return Study.model_validate(declared)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"][:4]))
        raise AbsaError(f"{origin}{', ' if place else ''}{place}: {fault['msg']}.") from error


@cache
def studies() -> dict[str, Study]:
    """Those that ship, in the papers' order: 3_categories.toml is `categories`."""
    return {path.stem.partition("_")[2]: read_study(path) for path in sorted(_DECLARED.glob("*.toml"))}


def claim_homes() -> dict[str, str]:
    """The study of each of the papers' claims, paper by paper."""
    homes = {claim: name for name, study in studies().items() if not study.aside for claim in study.claims}
    papers = list(dict.fromkeys(claim[0] for claim in homes))
    in_order = sorted(homes, key=lambda claim: (papers.index(claim[0]), claim))
    return {claim: homes[claim] for claim in in_order}


def _points(grid: Grid) -> Iterator[dict[str, Value]]:
    axes = [value if isinstance(value, list) else [value] for value in grid.values()]
    for number, values in enumerate(product(*axes)):
        if number == _MOST_CONFIGURATIONS:
            raise _too_large()
        yield dict(zip(grid, values, strict=True))


def _too_large() -> AbsaError:
    return AbsaError(f"A study may have {_MOST_CONFIGURATIONS:,} combinations of settings at most.")
