"""A trained LSTM, applied with NumPy.

PyTorch takes seconds and hundreds of megabytes to import, which no web request or live fix should
wait for. `network.Network` is the same function, for training, and a test holds the two together.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lachesis.forecast import roads
from lachesis.forecast.features import STEPS, Recent
from lachesis.forecast.regions import Regions
from lachesis.forecast.scales import Scales
from lachesis.forecast.tables import MethodName
from lachesis.forecast.timeline import Floats, Rows, Timeline

Arrays = dict[str, np.ndarray]

# For each lead: the mean velocity along and across, the log of the spread of each, and their skew.
OUTPUTS_PER_LEAD = 5
# In units. Without it, the region of a parked subject would shrink to nothing.
LEAST_SPREAD = 0.01
UNKNOWN_SUBJECT = 0
# These latest steps also go straight to the dense layers.
DIRECT_STEPS = 3
# So many fixes' layers fit in a processor's cache.
CACHED_FIXES = 512


@dataclass(frozen=True)
class Lstm:
    name: MethodName
    scales: Scales
    subjects: list[str]
    cells: roads.Keys
    weights: Arrays

    @property
    def is_sound(self) -> bool:
        """Whether each subject and cell has its vector, and every weight is a number."""
        rows = {"subjects.weight": len(self.subjects) + 1}
        if self.name == MethodName.ROAD_LSTM:
            rows["cells.weight"] = roads.GRIDS + len(self.cells)
        return all(len(self.weights[name]) == rows[name] for name in rows) and all(
            np.isfinite(each).all() for each in self.weights.values()
        )

    def predict(self, timeline: Timeline, rows: Rows, leads_s: Floats) -> Regions:
        recent = self.recent(timeline, rows)
        inputs = self.inputs(timeline, recent, self.subject_numbers(timeline)[timeline.track[rows]])
        inputs["cells"] = roads.look_up(self.cells, inputs["cells"])
        pieces = (slice(at, at + CACHED_FIXES) for at in range(0, len(rows), CACHED_FIXES))
        outputs = [self.forward({name: inputs[name][part] for name in inputs}) for part in pieces]
        blended = self.scales.blend(leads_s) @ np.concatenate(outputs)
        along, across, log_along, log_across, skew = np.moveaxis(blended, -1, 0)
        horizons, metres = leads_s / self.scales.horizon_s, recent.facing * self.scales.unit_m
        spread = metres * np.sqrt(horizons)
        return Regions(
            (along + 1j * across) * horizons * metres,
            (np.exp(log_along) + LEAST_SPREAD) * (1 + 1j * skew) * spread,
            (np.exp(log_across) + LEAST_SPREAD) * 1j * spread,
        )

    def subject_numbers(self, timeline: Timeline) -> Rows:
        return np.array([self._numbers.get(name, UNKNOWN_SUBJECT) for name in timeline.subjects])

    def recent(self, timeline: Timeline, rows: Rows, depth: Rows | int = STEPS) -> Recent:
        recent = Recent.of(timeline, rows, self.scales, depth)
        if self.name == MethodName.PLAIN_LSTM:  # which works by the compass
            return replace(recent, direction=np.zeros_like(rows))
        return recent

    def inputs(self, timeline: Timeline, recent: Recent, subjects: Rows) -> Arrays:
        """What the network takes, except that `cells` are keys still to be looked up."""
        steps = recent.steps(self.scales)
        if self.name == MethodName.PLAIN_LSTM:
            steps = np.dstack([steps, recent.whereabouts(timeline, self.scales)])
            context, cells = np.empty((len(steps), 0)), np.empty((len(steps), 0), np.uint64)
        else:
            context = recent.context(timeline, self.scales)
            cells = roads.cell_keys(timeline, recent, self.scales, subjects)
        return {"steps": steps, "context": context, "cells": cells, "subject": subjects}

    def forward(self, inputs: Arrays) -> Floats:
        """In double precision, so that what else is in a batch changes no digit of an answer."""
        weights, steps = self._precise, inputs["steps"]
        count = len(steps)
        hidden = state = np.zeros((count, weights["lstm.weight_hh_l0"].shape[1]))
        bias = weights["lstm.bias_ih_l0"] + weights["lstm.bias_hh_l0"]
        for step in np.moveaxis(steps, 1, 0):
            gates = step @ weights["lstm.weight_ih_l0"].T + hidden @ weights["lstm.weight_hh_l0"].T
            admit, keep, news, emit = np.split(gates + bias, 4, axis=1)
            state = _sigmoid(keep) * state + _sigmoid(admit) * np.tanh(news)
            hidden = _sigmoid(emit) * np.tanh(state)

        def linear(layer: str, values: Floats) -> Floats:
            return values @ weights[f"{layer}.weight"].T + weights[f"{layer}.bias"]

        parts = [hidden, weights["subjects.weight"][inputs["subject"]]]
        if self.name == MethodName.ROAD_LSTM:
            vectors = self.weights["cells.weight"][inputs["cells"]]
            parts += [steps[:, -DIRECT_STEPS:], inputs["context"], vectors]
        values = _silu(linear("merge", np.hstack([part.reshape(count, -1) for part in parts])))
        for block in range(sum(name.startswith("blocks.") for name in weights) // 2):
            values += _silu(linear(f"blocks.{block}", values))
        return linear("answer", values).reshape(count, -1, OUTPUTS_PER_LEAD)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.subjects, UNKNOWN_SUBJECT + 1)}

    @cached_property
    def _precise(self) -> Arrays:
        dense = self.weights.keys() - {"cells.weight"}
        return {name: self.weights[name].astype(np.float64) for name in dense}


def _sigmoid(values: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * values)


def _silu(values: Floats) -> Floats:
    return values * _sigmoid(values)
