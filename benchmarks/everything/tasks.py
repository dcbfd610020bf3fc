"""What there is to time, by the product's own lists, and the workload that each is given."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from benchmarks.everything.samples import READ_NOTHING, SAMPLES
from benchmarks.everything.workloads import FLEET, PEOPLE, SENSORS, WILDLIFE, Workload
from lachesis.analyses import registry
from lachesis.analyses.declaration import Kind
from lachesis.io.export import FORMATS
from lachesis.io.formats import _formats

GROUPS = ("analysis", "reader", "export", "page")


def _each(workload: Workload, names: str) -> dict[str, Workload]:
    return dict.fromkeys(names.split(), workload)


ANALYSES = {
    **_each(PEOPLE, "cleaning quality stays destinations trips summary routine next-place"),
    **_each(PEOPLE, "mode-learning modes"),
    **_each(WILDLIFE, "smot activities sites detectors"),
    **_each(FLEET, "look-ahead"),
    **_each(SENSORS, "motion drives event-learning events driving car-signals"),
    **_each(SENSORS, "fingerprints driver driving-profile"),
}
PARAMS = {
    "look-ahead": {"epochs": "1"},  # of the usual ten, which would take minutes in each cell
    **{name: {"stays": "smot"} for name in ("activities", "sites")},  # as a wildlife project does
}
# The analysis whose results, and whose workload, each page shows.
PAGES = {
    **dict.fromkeys(["workspace", "uploads", "subjects", "settings"], "trips"),
    **dict.fromkeys(["pois", "review"], "sites"),
    **dict.fromkeys(["forecast", "live", "alerts"], "look-ahead"),
    "routines": "routine",
    "driving": "driving-profile",
    "detectors": "detectors",
}


@dataclass(frozen=True)
class Task:
    group: str
    name: str
    analysis: str = "trips"  # that it runs, or whose results it needs

    @property
    def workload(self) -> Workload:
        return ANALYSES.get(self.analysis, PEOPLE)

    @property
    def params(self) -> Mapping[str, str]:
        return PARAMS.get(self.analysis, {})

    @property
    def model(self) -> str | None:
        """The output that an export writes, if it is of a model and not of fixes."""
        outputs = registry.get(self.analysis).gives
        return next((out.name for out in outputs if out.kind is Kind.MODEL), None)


def tasks() -> list[Task]:
    """Whatever needs an analysis's results comes right after it, so that they are still there."""
    analyses = [Task("analysis", each.name, each.name) for each in registry.offered()]
    pages = [Task("page", name, PAGES.get(name, "trips")) for name in _navigation()]
    exports = [
        Task("export", name, "smot" if Kind.FIXES in format.kinds else "look-ahead")
        for name, format in FORMATS.items()
    ]
    order = list(dict.fromkeys([*ANALYSES, *(task.name for task in analyses)]))
    in_order = sorted([*analyses, *pages, *exports], key=lambda task: order.index(task.analysis))
    return [*(Task("reader", name) for name in SAMPLES), *in_order]


def _navigation() -> list[str]:
    from apps.projects.templatetags.navigation import TITLES  # once Django is set up

    return list(TITLES)


def complaints() -> Iterator[str]:
    """Where the product's lists and the benchmark's have drifted apart."""
    readers = {f"{each.read.__module__.split('.')[-1]}.{each.read.__name__}" for each in _formats()}
    lists = {
        "analysis": ({each.name for each in registry.offered()}, set(ANALYSES)),
        "reader": (readers, {sample.reader for sample in SAMPLES.values()} | READ_NOTHING),
        "page": (set(_navigation()), set(PAGES)),
    }
    for group, (present, covered) in lists.items():
        yield from (f"The {group} {name} has no input of its own." for name in present - covered)
        yield from (f"The {group} {name} no longer exists." for name in covered - present)
