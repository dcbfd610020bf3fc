from types import SimpleNamespace

import numpy as np
import pytest
import torch

from lachesis.learning.supervision import Supervisor, supervised
from lachesis.learning.training import Arrays, Schedule, train, weights_of


def test_every_optimiser_resumes_where_it_stopped(monkeypatch):
    monkeypatch.setattr("lachesis.learning.training.CHECKPOINT_EVERY_S", -1)

    def trained(by):
        def build():
            return torch.nn.Sequential(torch.nn.Embedding(5, 4, sparse=True), torch.nn.Linear(4, 4))

        def loss(network, batch):
            return network(batch["row"]).square().mean()

        schedule = Schedule(2, batch_size=4, muon_pattern=r"1\.weight")
        with supervised(by):
            return weights_of(train("it", build, loss, Arrays(row=np.arange(12) % 5), schedule))

    def crash_halfway(share, note):
        if share > 0.5:
            raise InterruptedError

    states = {}
    kept = SimpleNamespace(load=states.get, save=states.__setitem__)
    with pytest.raises(InterruptedError):
        trained(Supervisor(crash_halfway, checkpoints=kept))
    assert states
    np.testing.assert_equal(trained(Supervisor(checkpoints=kept)), trained(Supervisor()))
