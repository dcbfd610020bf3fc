"""An LSTM over the latest visits, which decides what kind of evidence counts just now.

It starts from the weights that habits have learned, and so needs few steps. It knows places by
how often they were visited and not by name, so one network can serve a group.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from lachesis.learning.training import Arrays, Batch, Schedule, outputs, train
from lachesis.routines.calendar import DAY_S, HOUR_S, SATURDAY, Floats
from lachesis.routines.next_place.evidence import FEATURES, Evidence
from lachesis.routines.next_place.habits import RULED_OUT, chances
from lachesis.routines.next_place.itinerary import Itinerary

WINDOW = 6
NAMED_PLACES = 16  # the most visited; the others share one embedding
EMBEDDING, HIDDEN, TIMING = 8, 32, 7
BATCH, EPOCHS, MOST_STEPS = 128, 5, 500


class Network(nn.Module):
    def __init__(self, habits: Floats) -> None:
        super().__init__()
        self.places = nn.Embedding(NAMED_PLACES + 1, EMBEDDING)
        self.lstm = nn.LSTM(EMBEDDING + TIMING, HIDDEN, batch_first=True)
        self.dropout = nn.Dropout(0.3)
        self.heed = nn.Linear(HIDDEN, FEATURES + EMBEDDING)
        nn.init.zeros_(self.heed.weight)
        self.heed.bias = nn.Parameter(torch.tensor(np.pad(habits, (0, EMBEDDING))).float())

    def forward(self, batch: Batch) -> Tensor:
        states, _ = self.lstm(torch.cat([self.places(batch["visited"]), batch["timing"]], dim=2))
        heed = self.heed(self.dropout(states[:, -1]))
        candidates = torch.cat([batch["features"], self.places(batch["candidates"])], dim=2)
        return (candidates @ heed[..., None])[..., 0].masked_fill(~batch["possible"], RULED_OUT)


def learn_network(
    group: Sequence[tuple[Itinerary, Evidence]], habits: Floats, seed: int
) -> Network:
    """From everyone's earlier moves."""
    parts = [_examples(each, evidence)[evidence.lessons(each.earlier)] for each, evidence in group]
    lessons = Arrays(**{name: np.concatenate([part[name] for part in parts]) for name in parts[0]})
    epochs = min(EPOCHS, MOST_STEPS * BATCH / len(lessons))
    schedule = Schedule(epochs, BATCH, learning_rate=1e-2, seed=seed)
    return train("the next-place LSTM", lambda: Network(habits), _loss, lessons, schedule)


def by_lstm(network: Network, itinerary: Itinerary, evidence: Evidence) -> Floats:
    scores = outputs(network, Network.forward, _examples(itinerary, evidence))
    return chances(scores, evidence.possible)


def _loss(network: Network, batch: Batch) -> Tensor:
    return nn.functional.cross_entropy(network(batch), batch["answer"])


def _examples(itinerary: Itinerary, evidence: Evidence) -> Arrays:
    place = itinerary.place
    visits = np.bincount(place[: itinerary.earlier + 1], minlength=len(itinerary.destinations))
    rank = (-visits).argsort(kind="stable").argsort()
    name = np.where(visits > 1, rank.clip(max=NAMED_PLACES), NAMED_PLACES)

    window = (np.arange(len(place))[:, None] + np.arange(1 - WINDOW, 1)).clip(0)
    timing = _timing(itinerary, itinerary.left_s)[window]
    timing[:, -1] = _timing(itinerary, evidence.leaves_s)
    return Arrays(
        visited=name[place[window]],
        timing=timing,
        candidates=name[evidence.candidates],
        features=evidence.features,
        possible=evidence.possible,
        answer=evidence.answer,
    )


def _timing(itinerary: Itinerary, leaves_s: Floats) -> np.ndarray:
    stayed_s = leaves_s - itinerary.arrived_s
    leaving_s = itinerary.clock_s + stayed_s
    turn = 2 * np.pi * leaving_s / DAY_S
    travelled_s = (itinerary.arrived_s[1:] - itinerary.left_s[:-1]).clip(0)
    return np.column_stack(
        [
            *(wave(turns * turn) for turns in (1, 2) for wave in (np.sin, np.cos)),
            leaving_s // DAY_S % 7 >= SATURDAY,
            *(np.log1p(each / HOUR_S) / 2 for each in (stayed_s, np.append(0, travelled_s))),
        ]
    ).astype(np.float32)
