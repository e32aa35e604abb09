"""The networks and trials of the attention chapter, and a slice of its record."""

import numpy as np
import pytest
import torch
from torch.nn.functional import scaled_dot_product_attention

import semres
from semres.checkpoints import Checkpoints
from semres_book.toy import attention
from semres_book.toy.attention import DISTANCE, VALUES, draw
from semres_book.toy.attention_evidence import ceiling
from semres_book.toy.transformer import Block
from settings import method, parameters, recorded

CELL = method("attention")
METHOD = {name: getattr(CELL, name) for name in ("head", "head_loss", "transformer_loss")}


def test_luces_rule_on_the_trials_gives_the_exact_scores_and_names_do_not_repeat():
    torch.manual_seed(0)
    trials, g = draw(torch.tensor([1.0, 0.0]), 40_000, n=3), np.exp(-10 * DISTANCE)
    offered = torch.tensor(g)[trials.probe[..., None], trials.values]
    right = (offered / offered.sum(dim=-1, keepdim=True) * trials.correct).sum(dim=-1).mean(dim=1)
    exact = semres.score(g, DISTANCE, 3)
    assert right.tolist() == pytest.approx([exact.p_s, exact.p_i], abs=0.005)
    assert trials.names.sort().values.diff().all()


def test_a_perfect_judge_errs_on_half_of_the_ties():
    tied_s, tied_i = (2 * VALUES - 1) / VALUES**2, 1 / VALUES
    assert (ceiling().p_s, ceiling().p_i) == pytest.approx((1 - tied_s / 2, 1 - tied_i / 2))


def test_a_block_attends_as_torch_does():
    torch.manual_seed(0)
    block, stream = Block(networks=3, width=8), torch.randn(3, 8, 5, 7)
    heads = [
        linear(stream).unflatten(1, (2, 4)).permute(0, 4, 1, 3, 2)
        for linear in (block.query, block.key, block.value)
    ]
    attended = scaled_dot_product_attention(*heads).permute(0, 2, 4, 3, 1).flatten(1, 2)
    x = stream + block.mix(attended)
    expected = x + block.shrink(block.expand(x).relu())
    torch.testing.assert_close(block(stream, slice(-2, None)), expected[:, :, -2:])


def test_a_heads_logits_span_its_cap_and_no_more():
    torch.manual_seed(0)
    logits = CELL.head(1e3 * torch.randn(4, 3), torch.randn(9, 3), cap=2.0)
    assert (logits.min().item(), logits.max().item()) == (-1, 1)


def test_each_part_of_the_method_changes_its_own_table_and_no_other():
    tiny = {"seeds": [0], "n": [3], "noise": [0.1], "widths": [2], "jitter": [0.5]}
    settings = parameters("attention", **tiny, head_steps=3, steps=3, trials=50)
    before = attention.run(Checkpoints(), settings, **METHOD).tables
    for part, function in METHOD.items():
        negated = {part: lambda *arguments, function=function: -function(*arguments)}
        after = attention.run(Checkpoints(), settings, **METHOD | negated).tables
        changed = [name for name in before if not before[name].equals(after[name])]
        assert changed == ["transformers" if part == "transformer_loss" else "heads"]


def test_an_odd_width_is_refused_before_any_training():
    with pytest.raises(semres.InputError, match="even widths"):
        attention.run(Checkpoints(), parameters("attention", widths=[8, 9]), **METHOD)


def test_a_slice_of_the_recorded_heads_is_reproduced():
    tables, settings = recorded("attention")
    stored = tables["heads"].query("seed == 0 and noise == 0.01 and trained_n == 2")
    again = attention.heads(settings, CELL.head, CELL.head_loss, seed=0, noise=0.01, n=2)
    columns = ["preference", "n", "p_s", "p_i"]
    assert again[columns].to_numpy() == pytest.approx(stored[columns].to_numpy(), abs=0.01)
