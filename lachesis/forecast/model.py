"""A look-ahead model, and its file."""

from dataclasses import asdict, dataclass, field
from typing import Any, Protocol, Self

import numpy as np
import polars as pl

from lachesis.errors import InputError
from lachesis.forecast.baselines import BASELINES, Baseline
from lachesis.forecast.lstm import Arrays, Lstm
from lachesis.forecast.regions import LEVELS, Calibration, Regions
from lachesis.forecast.scales import Scales
from lachesis.forecast.tables import ANALYSIS, MethodName
from lachesis.forecast.timeline import Floats, Rows, Timeline
from lachesis.learning.files import DAMAGED, ModelFile

FEATURES_VERSION = 1
_ANY_FIX = pl.DataFrame({"subject": [""], "time": [0], "lon": [0.0], "lat": [0.0]})


class Method(Protocol):
    @property
    def name(self) -> MethodName: ...

    @property
    def scales(self) -> Scales: ...

    def predict(self, timeline: Timeline, rows: Rows, leads_s: Floats) -> Regions:
        """Regions of any size. `leads_s` has a row for each fix and a column for each lead."""


@dataclass(frozen=True)
class Forecaster:
    method: Method
    calibration: Calibration
    # What it was trained on and how it scored, for people to read. Plain JSON.
    card: dict[str, Any] = field(default_factory=dict)
    # What `lachesis.alerts` learned beside it.
    alerts: Arrays = field(default_factory=dict)

    @property
    def scales(self) -> Scales:
        return self.method.scales

    def regions(self, timeline: Timeline, rows: Rows, leads_s: Floats) -> Regions:
        """As `Method.predict`, but sized to hold `COVERAGE` of real positions."""
        sizes = np.interp(leads_s, self.scales.leads_s, self.calibration.sizes)
        return self.method.predict(timeline, rows, leads_s).scaled(sizes)

    def to_table(self) -> pl.DataFrame:
        card = self.card | {
            "analysis": ANALYSIS,
            "features_version": FEATURES_VERSION,
            "method": self.method.name,
            "scales": asdict(self.scales),
        }
        groups: dict[str, Arrays] = {"calibration": asdict(self.calibration), "alerts": self.alerts}
        if isinstance(self.method, Lstm):
            card["subjects"] = self.method.subjects
            groups |= {"network": self.method.weights, "roads": {"cells": self.method.cells}}
        arrays = {
            f"{group}.{name}": each for group in groups for name, each in groups[group].items()
        }
        return ModelFile(card, arrays).to_table()

    @classmethod
    def from_table(cls, table: pl.DataFrame) -> Self:
        file = ModelFile.from_table(table, ANALYSIS, FEATURES_VERSION)

        def group(name: str) -> Arrays:
            prefix = f"{name}."
            own = (key for key in file.arrays if key.startswith(prefix))
            return {key.removeprefix(prefix): file.arrays[key] for key in own}

        try:
            name, scales = MethodName(file.card["method"]), Scales(**file.card["scales"])
            method: Method = Baseline(name, scales)
            if name not in BASELINES:
                cells = group("roads")["cells"]
                method = Lstm(name, scales, file.card["subjects"], cells, group("network"))
            model = cls(method, Calibration(**group("calibration")), file.card, group("alerts"))
            is_sound = model._is_sound()
        except (KeyError, IndexError, TypeError, ValueError):
            is_sound = False
        if not is_sound:
            raise InputError(DAMAGED)
        return model

    def _is_sound(self) -> bool:
        card = self.card
        counts = [*card["seen_ms"], card["training_fixes"], card["training_subjects"]]
        if not (
            self.scales.is_sound
            and [type(each) for each in counts] == [int] * 4
            and self.calibration.misses.shape == LEVELS.shape
            and (not isinstance(self.method, Lstm) or self.method.is_sound)
        ):
            return False
        # One prediction shows whether the layers fit each other.
        trial = self.regions(Timeline.of(_ANY_FIX), np.arange(1), np.ones((1, 1)))
        return bool(np.isfinite(trial.centre + trial.first).all())
