"""Turns fixes into examples, and examples into a trained LSTM."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from lachesis.forecast import roads
from lachesis.forecast.features import STEPS
from lachesis.forecast.lstm import UNKNOWN_SUBJECT, Arrays, Lstm
from lachesis.forecast.network import HIDDEN_LAYERS, Network, loss
from lachesis.forecast.predicting import batches
from lachesis.forecast.scales import Scales, evenly
from lachesis.forecast.tables import MethodName
from lachesis.forecast.timeline import SENSED, Rows, Timeline
from lachesis.learning.supervision import report, stage
from lachesis.learning.training import Schedule, train, weights_of

WATCHED_EXAMPLES = 10_000
# How much each lead other than the horizon counts, for each horizon's worth of distance.
OTHER_LEADS_WEIGHT = 0.2
# One example in this many lacks its sensors, one most of its history, and one its subject.
HANDICAP_EVERY = 32


@dataclass(frozen=True)
class Examples:
    arrays: Arrays
    scales: Scales

    def __len__(self) -> int:
        return len(self.arrays["subject"])

    def __getitem__(self, rows: np.ndarray) -> Arrays:
        batch = {name: array.take(rows, axis=0) for name, array in self.arrays.items()}
        horizons = np.divide(self.scales.leads_s, self.scales.horizon_s)
        weight = OTHER_LEADS_WEIGHT / np.maximum(horizons, 1)
        weight[self.scales.main_lead] = 1
        blend = self.scales.blend(batch["horizons"] * self.scales.horizon_s)
        weight = weight * batch.pop("known")
        return batch | {"blend": blend.astype(np.float32), "weight": weight.astype(np.float32)}


def teach(
    name: MethodName,
    title: str,
    timeline: Timeline,
    scales: Scales,
    rows: Rows,
    held_out: Rows,
    epochs: float,
) -> Lstm:
    """Train on what followed `rows`. People see the loss on `held_out`, under this `title`."""
    lstm = Lstm(name, scales, timeline.subjects, np.empty(0, np.uint64), {})
    with stage(0, 0.08):
        examples = _examples(lstm, _partly_blind(timeline), rows, title)
    watched = _examples(lstm, timeline, evenly(held_out, WATCHED_EXAMPLES), None)
    cells = lstm.cells
    if knows_roads := name == MethodName.ROAD_LSTM:
        visits = timeline.clock_ms[rows] // round(scales.memory_s * 1000)
        cells = roads.well_visited(examples["cells"], visits)
    for arrays in (examples, watched):
        keys = np.array_split(arrays["cells"], len(rows) // 50_000 + 1)
        arrays["cells"] = np.vstack([roads.look_up(cells, each).astype(np.int32) for each in keys])

    schedule = _schedule(name, len(rows), epochs)

    def build() -> Network:
        return Network(
            step_width=examples["steps"].shape[-1],
            context_width=examples["context"].shape[-1],
            subjects=len(lstm.subjects),
            leads=len(scales.leads_s),
            cells=len(cells) if knows_roads else None,
            # The more often it sees each fix, the more it would learn by heart.
            noise=min(0.3 * math.sqrt(schedule.epochs), 1),
        )

    with stage(0.08, 1):
        lesson, test = Examples(examples, scales), Examples(watched, scales)
        weights = weights_of(
            train(title, build, partial(loss, main_lead=scales.main_lead), lesson, schedule, test)
        )
    if knows_roads:
        del weights["ways.weight"], weights["ways.bias"]
        weights["cells.weight"] = weights["cells.weight"].astype(np.float16)
    return replace(lstm, cells=cells, weights=weights)


def _schedule(name: MethodName, examples: int, epochs: float) -> Schedule:
    batch_size = int(np.clip(examples // 200, 64, 4096 if name == MethodName.ROAD_LSTM else 1024))
    is_large = batch_size > 1024
    return Schedule(
        epochs,
        batch_size,
        learning_rate=5e-3 if is_large else 8e-3 * math.sqrt(batch_size / 1024),
        muon_pattern=HIDDEN_LAYERS if is_large else None,
        weight_decay=0.05,
    )


def _partly_blind(timeline: Timeline) -> Timeline:
    """Hide the sensors of some stretches, so that the network also works where there are none."""
    hidden = np.arange(len(timeline)) // 50 % HANDICAP_EVERY == 0
    sensed = {name: np.where(hidden, np.nan, getattr(timeline, name)) for name in SENSED}
    return replace(timeline, **sensed)  # type: ignore[arg-type]


def _examples(lstm: Lstm, timeline: Timeline, rows: Rows, title: str | None) -> Arrays:
    """In half precision, as there may be millions."""
    scales, numbers = lstm.scales, lstm.subject_numbers(timeline)
    arrays: Arrays = {}
    done = 0
    for batch in batches(rows):
        if title:
            report(done / len(rows), f"Preparing {title}")
        turn, handicap = np.divmod(batch, HANDICAP_EVERY)
        recent = lstm.recent(timeline, batch, np.where(handicap == 0, turn % 4, STEPS))
        subjects = np.where(handicap == 1, UNKNOWN_SUBJECT, numbers[timeline.track[batch]])
        inputs = lstm.inputs(timeline, recent, subjects)
        leads_s, real, known = scales.outcomes(timeline, batch)
        real = real * recent.facing.conj() / scales.unit_m
        made: Arrays = {
            **inputs,
            "steps": inputs["steps"].astype(np.float16),
            "context": inputs["context"].astype(np.float16),
            "real": np.stack([real.real, real.imag], axis=-1, dtype=np.float32),
            "horizons": (leads_s / scales.horizon_s).astype(np.float32),
            "known": known,
        }
        for name, array in made.items():
            if name not in arrays:
                arrays[name] = np.empty((len(rows), *array.shape[1:]), array.dtype)
            arrays[name][done : done + len(batch)] = array
        done += len(batch)
    return arrays
