"""An LSTM over the latest visits, which decides what kind of evidence counts just now.

It knows places by how often they were visited and not by name, so one network can serve a group.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from lachesis.learning.training import Arrays, Batch, Schedule, outputs, train
from lachesis.routines.calendar import DAY_S, HOUR_S, SATURDAY, Floats
from lachesis.routines.next_place.evidence import FEATURES, Evidence
from lachesis.routines.next_place.habits import PRIOR_WEIGHT, RULED_OUT, chances
from lachesis.routines.next_place.itinerary import Itinerary

WINDOW = 6
NAMED_PLACES = 16  # the most visited; the others share one embedding
EMBEDDING, HIDDEN, TIMING = 8, 32, 7
BATCH, EPOCHS, MOST_STEPS = 64, 12, 2000


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.places = nn.Embedding(NAMED_PLACES + 1, EMBEDDING)
        self.lstm = nn.LSTM(EMBEDDING + TIMING, HIDDEN, batch_first=True)
        self.dropout = nn.Dropout(0.3)
        self.heed = nn.Linear(HIDDEN, FEATURES + EMBEDDING)
        nn.init.zeros_(self.heed.weight)
        nn.init.zeros_(self.heed.bias)
        nn.init.constant_(self.heed.bias[:FEATURES], PRIOR_WEIGHT)

    def forward(self, batch: Batch) -> Tensor:
        states, _ = self.lstm(torch.cat([self.places(batch["visited"]), batch["timing"]], dim=2))
        heed = self.heed(self.dropout(states[:, -1]))
        candidates = torch.cat([batch["features"], self.places(batch["candidates"])], dim=2)
        return (candidates @ heed[..., None])[..., 0].masked_fill(~batch["possible"], RULED_OUT)


def by_lstm(group: Sequence[tuple[Itinerary, Evidence]], seed: int) -> list[Floats]:
    """Train one network on everyone's earlier moves, and give its chances for all their moves."""
    examples = [_examples(*each) for each in group]
    rows = [(each.lessons(route.earlier), each.lessons(route.moves)) for route, each in group]
    earlier = _joined([all_[known] for all_, (known, _) in zip(examples, rows, strict=True)])
    later = _joined(
        [all_[ever[len(known) :]] for all_, (known, ever) in zip(examples, rows, strict=True)]
    )
    epochs = min(EPOCHS, MOST_STEPS * BATCH / len(earlier))
    schedule = Schedule(epochs, BATCH, learning_rate=5e-3, seed=seed)
    network = train("the next-place LSTM", Network, _loss, earlier, schedule, later)
    return [
        chances(outputs(network, Network.forward, each), evidence.possible)
        for each, (_, evidence) in zip(examples, group, strict=True)
    ]


def _loss(network: Network, batch: Batch) -> Tensor:
    return nn.functional.cross_entropy(network(batch), batch["answer"])


def _joined(parts: Sequence[dict[str, np.ndarray]]) -> Arrays:
    return Arrays(**{name: np.concatenate([part[name] for part in parts]) for name in parts[0]})


def _examples(itinerary: Itinerary, evidence: Evidence) -> Arrays:
    place = itinerary.place
    visits = np.bincount(place[: itinerary.earlier + 1], minlength=len(itinerary.destinations))
    rank = (-visits).argsort(kind="stable").argsort()
    name = np.where(visits > 1, rank.clip(max=NAMED_PLACES), NAMED_PLACES)

    stayed_s = itinerary.left_s - itinerary.arrived_s
    leaving_s = itinerary.clock_s + stayed_s
    turn = 2 * np.pi * leaving_s / DAY_S
    travelled_s = (itinerary.arrived_s[1:] - itinerary.left_s[:-1]).clip(0)
    timing = np.column_stack(
        [
            *(wave(turns * turn) for turns in (1, 2) for wave in (np.sin, np.cos)),
            leaving_s // DAY_S % 7 >= SATURDAY,
            *(np.log1p(each / HOUR_S) / 2 for each in (stayed_s, np.append(0, travelled_s))),
        ]
    ).astype(np.float32)
    window = (np.arange(len(place))[:, None] + np.arange(1 - WINDOW, 1)).clip(0)
    return Arrays(
        visited=name[place[window]],
        timing=timing[window],
        candidates=name[evidence.candidates],
        features=evidence.features,
        possible=evidence.possible,
        answer=evidence.answer,
    )
