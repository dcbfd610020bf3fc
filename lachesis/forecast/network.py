"""The networks as PyTorch trains them. `lstm.Lstm` applies what they learn."""

import math
from contextlib import nullcontext

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, silu

from lachesis.forecast.lstm import DIRECT_STEPS, LEAST_SPREAD, OUTPUTS_PER_LEAD, UNKNOWN_SUBJECT
from lachesis.forecast.roads import GRIDS
from lachesis.learning.optimisers import fast_precision
from lachesis.learning.training import Batch

SUBJECT_WIDTH = 8
CELL_WIDTH = 12
# While training, these shares are hidden. So the network copes with subjects and places that it
# has never seen, and cannot know a fix by its cells.
SUBJECT_DROPOUT = 0.7
CELL_DROPOUT = 0.25
# While training, the road-learning network also says in which of these rings and sectors a subject
# will be. That teaches it each way out of a junction, which the one point between them does not.
RINGS = (0.06, 0.3, 0.55, 0.8, 1.05, 1.3, 1.6, 2, 2.6)  # in units
SECTORS = 24
WAYS_WEIGHT = 0.15
HIDDEN_LAYERS = r"(merge|blocks\.\d+)\.weight"
# How much the region counts in the loss, beside the distance.
REGION_WEIGHT = 0.03
# Of Student's t, which the misses are taken to follow. Calibration makes up the difference.
DEGREES_OF_FREEDOM = 4


class Network(nn.Module):
    """An LSTM over recent steps, joined to a subject's embedding, then dense layers.

    With `cells`, it also has a vector for each of them, and is deeper. Training adds up to `noise`
    to those vectors, which then hold only what many visits agree on.
    """

    def __init__(
        self,
        step_width: int,
        context_width: int,
        subjects: int,
        leads: int,
        cells: int | None,
        noise: float = 0,
    ) -> None:
        super().__init__()
        self.noise = noise
        hidden, width, blocks = (64, 128, 0) if cells is None else (16, 256, 5)
        self.lstm = nn.LSTM(step_width, hidden, batch_first=True)
        # From zero, so that a subject with no examples is the same as an unknown one.
        self.subjects = nn.Embedding(subjects + 1, SUBJECT_WIDTH, padding_idx=UNKNOWN_SUBJECT)
        nn.init.zeros_(self.subjects.weight)
        merged = hidden + SUBJECT_WIDTH
        self.cells = None
        if cells is not None:
            self.cells = nn.Embedding(GRIDS + cells, CELL_WIDTH, sparse=True)
            nn.init.normal_(self.cells.weight, std=0.05)
            self.ways = nn.Linear(width, 1 + len(RINGS) * SECTORS)
            merged += DIRECT_STEPS * step_width + context_width + GRIDS * CELL_WIDTH
        self.merge = nn.Linear(merged, width)
        self.blocks = nn.ModuleList(nn.Linear(width, width) for _ in range(blocks))
        self.answer = nn.Linear(width, leads * OUTPUTS_PER_LEAD)

    def forward(self, batch: Batch) -> Tensor:
        return self.answers(self.last_layer(batch))

    def answers(self, last_layer: Tensor) -> Tensor:
        return self.answer(last_layer.float()).unflatten(1, (-1, OUTPUTS_PER_LEAD))

    def last_layer(self, batch: Batch) -> Tensor:
        steps, subject = batch["steps"].float(), batch["subject"]
        if self.training:
            subject = subject.masked_fill(_chosen(subject, SUBJECT_DROPOUT), UNKNOWN_SUBJECT)
        parts = [self.subjects(subject)]
        if self.cells is not None:
            vectors = self.cells(batch["cells"])
            if self.training:
                kept = ~_chosen(batch["cells"], CELL_DROPOUT) / (1 - CELL_DROPOUT)
                noise = torch.empty(vectors.shape).uniform_(-self.noise, self.noise)
                vectors = torch.addcmul(noise.to(vectors.device), vectors, kept.unsqueeze(-1))
            parts += [steps[:, -DIRECT_STEPS:], batch["context"].float(), vectors]
        with fast_precision() if self.training else nullcontext():
            parts.insert(0, self.lstm(steps)[0][:, -1])
            values = silu(self.merge(torch.cat([part.flatten(1) for part in parts], dim=1)))
            for block in self.blocks:
                values = values + silu(block(values))
        return values


def loss(network: Network, batch: Batch, main_lead: int) -> Tensor:
    """The distance to real later fixes, in units, and how badly the regions fit those misses.

    So the point is the geometric median of where subjects go, and the region does not pull on it.
    """
    last_layer = network.last_layer(batch)
    blended, horizons = (
        batch["blend"] @ network.answers(last_layer),
        batch["horizons"].unsqueeze(-1),
    )
    miss = batch["real"] - blended[..., :2] * horizons
    distance = (miss.square().sum(-1) + LEAST_SPREAD**2).sqrt()

    along, across = (miss.detach() / horizons.sqrt()).unbind(-1)
    spread, skew = blended[..., 2:4].exp() + LEAST_SPREAD, blended[..., 4]
    squared = (torch.stack([along, across - skew * along], dim=-1) / spread).square().sum(-1)
    tail = (DEGREES_OF_FREEDOM + 2) / 2 * (squared / DEGREES_OF_FREEDOM).log1p()
    misfit = (spread / LEAST_SPREAD).log().sum(-1) + tail
    plain = ((distance + REGION_WEIGHT * misfit) * batch["weight"]).sum(-1).mean()
    if network.cells is None or not network.training:
        return plain
    with fast_precision():
        ways = network.ways(last_layer)
    taken = _way(batch["real"][:, main_lead] / horizons[:, main_lead])
    wrong = cross_entropy(ways.float(), taken, reduction="none") * batch["weight"][:, main_lead]
    # It adds its gradient alone, so that the losses that people see can be compared.
    return plain + WAYS_WEIGHT * (wrong - wrong.detach()).mean()


def _way(velocity: Tensor) -> Tensor:
    ring = torch.bucketize(velocity.norm(dim=1), velocity.new_tensor(RINGS))
    sector = (velocity[:, 1].atan2(velocity[:, 0]) / math.tau * SECTORS).round().long() % SECTORS
    return torch.where(ring > 0, 1 + (ring - 1) * SECTORS + sector, 0)


def _chosen(like: Tensor, share: float) -> Tensor:
    # Drawn on the processor, whose generator is the one that training seeds at each step.
    return (torch.rand(like.shape) < share).to(like.device)
