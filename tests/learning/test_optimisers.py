import pytest
import torch

from lachesis.learning.optimisers import Muon, RowAdagrad


@pytest.mark.parametrize("shape", [(8, 12), (12, 8)])
def test_muon_takes_pytorch_s_steps(shape):
    gradients = torch.randn(3, *shape, generator=torch.Generator().manual_seed(0))
    ours, theirs = (torch.nn.Parameter(torch.ones(shape)) for _ in range(2))
    optimisers = Muon([ours], 0.1, 0.05), torch.optim.Muon([theirs], 0.1, weight_decay=0.05)
    for gradient in gradients:
        ours.grad, theirs.grad = gradient.clone(), gradient.clone()
        for optimiser in optimisers:
            optimiser.step()
    assert (ours - 1).abs().mean() > 0.02
    torch.testing.assert_close(ours, theirs, atol=0.005, rtol=0)


def test_a_row_moves_by_its_gradients_over_the_root_of_their_squares():
    table = torch.nn.Embedding.from_pretrained(torch.zeros(3, 2), freeze=False, sparse=True)
    (table(torch.tensor([0, 0, 2])) * torch.tensor([[3.0], [4.0], [-9.0]])).sum().backward()
    RowAdagrad([table.weight], 1).step()
    torch.testing.assert_close(table.weight[:, 0], torch.tensor([-7 / 5, 0, 1]))
