import numpy as np
import pytest
import torch

from semres_book import training
from semres_book.publishing import progress


def train(saved, killed_at=None):
    """A noisy regression. Returns each epoch's loss, the weights, and the epochs that ran."""
    torch.manual_seed(0)
    network, rng, ran = torch.nn.Linear(3, 1), np.random.default_rng(0), []
    optimiser = torch.optim.Adam(network.parameters(), 0.1)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, 5)

    def run_epoch(epoch):
        if epoch == killed_at:
            raise KeyboardInterrupt
        ran.append(epoch)
        x = torch.tensor(rng.normal(size=(8, 3)), dtype=torch.float32)
        loss = (network(x) - x[:, :1]).square().mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        return loss.item()

    losses = training.run_epochs(run_epoch, range(1, 6), [network, optimiser, schedule], saved, rng)
    return losses, network.weight.tolist(), ran


def test_a_killed_run_resumes_and_ends_as_an_unbroken_one(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "SECONDS_BETWEEN_SAVES", 0)
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "run.pt", killed_at=3)
    assert train(tmp_path / "run.pt") == (*train(None)[:2], [3, 4, 5])


def test_a_finished_run_is_read_back_and_a_damaged_one_is_trained_again(tmp_path):
    saved = tmp_path / "run.pt"
    first = train(saved)
    assert train(saved) == (*first[:2], [])
    saved.write_bytes(saved.read_bytes()[:100])
    assert train(saved) == first


def test_a_single_long_run_reports_its_epochs(monkeypatch, capsys):
    monkeypatch.setattr(training, "tqdm", progress.Lines)
    monkeypatch.setattr(progress, "_SECONDS", 1e-6)
    monkeypatch.setenv(progress.NOTEBOOK, "birds")
    train(None)
    assert "birds: epochs 4 of 5, about" in capsys.readouterr().err
