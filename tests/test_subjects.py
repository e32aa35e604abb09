import json
import shutil
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
import torch

import tiny_models
from semres import InputError
from semres.checkpoints import Checkpoints
from semres.models import local
from semres.models.questions import Thinks, TooLong, parse
from semres_book.language.births import question
from semres_book.language.llm_capacity import experiment as llm_capacity
from semres_book.language.llm_years import experiment as llm_years
from semres_book.vision.vlm_colour import experiment as vlm_colour
from settings import parameters

YEARS = [t.question for t in next(llm_years.batches(parameters("llm_years", step=300)))]
MANY = [
    t.question for t in next(llm_capacity.batches(parameters("llm_capacity", n=[20], trials=1)))
]
COLOURS = [t.question for t in next(vlm_colour.batches(parameters("vlm_colour")))]


@pytest.fixture(autouse=True)
def no_collection(monkeypatch):
    """Before each load the last model is collected, which takes longer than loading a tiny one."""
    monkeypatch.setattr(local, "gc", Mock())


def agrees_with_plain(subject, questions):
    prompts = [subject.encode(one)[0] for one in questions]
    with torch.no_grad():
        way = subject.way(prompts)
        assert np.hstack(way(prompts)) == pytest.approx(
            np.hstack(subject.reader.plain(prompts)), rel=1e-3, abs=0
        )
    return way.__name__


@pytest.mark.parametrize(
    "kind, changes, way",
    [
        ("llama", {}, "packed"),
        ("qwen2", {}, "packed"),
        ("gemma2", {}, "packed"),
        ("gemma2", {"sliding_window": 16}, "continued"),
        ("bloom", {}, "continued"),
        ("t5", {}, "continued"),
    ],
)
def test_the_fast_way_gives_what_one_pass_for_each_answer_gives(tmp_path, kind, changes, way):
    subject = local.Local(
        tiny_models.language_model(tmp_path, kind, **changes), "likelihood", False, "cpu"
    )
    assert agrees_with_plain(subject, YEARS + MANY) == way


@pytest.mark.parametrize("kind", ["gemma3", "qwen2_5_vl"])
def test_the_papers_vision_architectures_answer_both_ways(tmp_path, kind):
    folder = tiny_models.seeing_model(tmp_path, kind)
    subject = local.Local(folder, "likelihood", True, "cpu")
    agrees_with_plain(subject, COLOURS)
    first, second = subject.answer(COLOURS)
    assert not np.array_equal(first, second)  # only the images differ
    assert len(local.Local(folder, "generate", True, "cpu").answer(COLOURS)) == 2


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    return tiny_models.language_model(
        tmp_path_factory.mktemp("llama"), "llama", max_position_embeddings=200
    )


def test_a_name_is_not_credited_with_a_longer_one_that_it_begins(llama):
    subject = local.Local(llama, "likelihood", False, "cpu")
    asked = question(["Daniel", "Danielle"], [1500, 1600], 1500)
    prompt, words = subject.encode(asked)[0], subject.tokenizer
    expected = 0
    for form in ("Daniel", "daniel"):
        answer = words.encode(form)
        with torch.no_grad():
            chances = subject.model(torch.tensor([[*prompt.tokens, *answer]])).logits[0].softmax(-1)
        spelt = np.prod(
            [chances[len(prompt.tokens) - 1 + at, token] for at, token in enumerate(answer)]
        )
        ends = [not words.decode([token])[0].isalnum() for token in range(len(words))]
        assert 0.01 < chances[-1, ends].sum() < 0.99
        expected += spelt * chances[-1, ends].sum().item()
    assert subject.answer([asked])[0][0] == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("kind", ["llama", "t5"])
def test_replies_in_a_batch_are_those_of_each_prompt_alone(tmp_path, kind):
    subject = local.Local(tiny_models.language_model(tmp_path, kind), "generate", False, "cpu")
    prompts = [subject.encode(one)[0] for one in (YEARS[0], MANY[0])]
    assert subject.replies(prompts) == [subject.replies([one])[0] for one in prompts]


def test_greedy_replies_ignore_a_penalty_that_the_model_ships(llama, tmp_path):
    shutil.copytree(llama, tmp_path / "shipped")
    tiny_models.ship(tmp_path / "shipped", repetition_penalty=5.0, no_repeat_ngram_size=1)
    subject = local.Local(str(tmp_path / "shipped"), "generate", False, "cpu")
    prompt = subject.encode(YEARS[0])[0]
    tokens = list(prompt.tokens)
    with torch.no_grad():
        while (
            len(tokens) < len(prompt.tokens) + 25 and tokens[-1] != subject.tokenizer.eos_token_id
        ):
            tokens.append(int(subject.model(torch.tensor([tokens])).logits[0, -1].argmax()))
    as_shipped = subject.model.generate(torch.tensor([prompt.tokens]), max_new_tokens=25)
    assert as_shipped[0].tolist() != tokens
    greedy = subject.tokenizer.decode(tokens[len(prompt.tokens) :], skip_special_tokens=True)
    assert subject.replies([prompt]) == [greedy]


def with_template(llama, folder, template, scoring="likelihood"):
    shutil.copytree(llama, folder, dirs_exist_ok=True)
    (folder / "chat_template.jinja").write_text(template)
    return local.Local(str(folder), scoring, False, "cpu")


def test_a_template_is_told_a_fixed_date_and_not_to_think(llama, tmp_path):
    template = (
        """{% if strftime_now is defined %}{{ strftime_now("%d %b %Y") }}{% endif %} """
        "{{ strftime_now('%Y') }} {{ '<think>' if enable_thinking is not false else 'at once' }}"
    )
    subject = with_template(llama, tmp_path, template)
    assert (
        subject.tokenizer.decode(subject.encode(YEARS[0])[0].tokens) == "26 Jul 2024 2024 at once"
    )


@pytest.mark.parametrize("scoring", ["likelihood", "generate"])
def test_a_model_that_thinks_all_the_same_is_stopped(llama, tmp_path, scoring):
    with pytest.raises(Thinks):
        with_template(llama, tmp_path, "{{ messages[1].content }}<think>\n", scoring).answer(YEARS)
    subject = with_template(llama, tmp_path, "{# <think> #}{{ messages[1].content }}", scoring)
    thought = subject.tokenizer.encode(f"<think>{YEARS[0].options[0]} was born")
    subject.model.generate = lambda input_ids, **_: torch.tensor([input_ids[0].tolist() + thought])
    with pytest.raises(Thinks, match="thinks before it answers"):
        subject.answer(YEARS[:1])


def test_a_control_token_in_a_question_is_refused(llama):
    with pytest.raises(InputError, match="cannot read 'Who<end>' as text"):
        local.Local(llama, "likelihood", False, "cpu").answer(
            [replace(YEARS[0], text="Who<end> ?")]
        )


@pytest.mark.parametrize(
    "reply, expected",
    [
        ("Eve.", [1, 0]),
        ("**danielle**", [0, 1]),
        ("Steve", [0, 0]),
        ("Eve, not Danielle", [0, 0]),
        ("", [0, 0]),
    ],
)
def test_a_reply_counts_only_if_it_names_one_option(reply, expected):
    assert list(parse(reply, ["Eve", "Danielle"])) == expected


def test_a_prompt_beyond_the_context_is_refused_with_all_of_its_n(llama):
    with pytest.raises(TooLong, match="reads 200"):
        local.Local(llama, "likelihood", False, "cpu").answer(MANY)
    settings = parameters("llm_capacity", models=[llama], n=[2, 20, 40], trials=2)
    tables = llm_capacity.TASK.run(Checkpoints(), settings).tables
    assert set(tables["trials"].n) == {2} and list(tables["refused"].n) == [20]
    with pytest.raises(InputError, match="longer context"):
        llm_capacity.TASK.run(Checkpoints(), replace(settings, n=[40]))


def test_a_model_that_cannot_serve_gets_a_message_with_a_remedy(llama, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="Cannot load.*hf auth login"):
        local.Local(str(tmp_path), "likelihood", False, "cpu")
    with pytest.raises(InputError, match="does not take images"):
        local.Local(llama, "likelihood", True, "cpu")
    huge = {
        "model_type": "llama",
        "hidden_size": 2**16,
        "intermediate_size": 2**18,
        "num_hidden_layers": 80,
    }
    (tmp_path / "config.json").write_text(json.dumps(huge))
    with pytest.raises(InputError, match="GB for its weights.*smaller model"):
        local.Local(str(tmp_path), "likelihood", False, "cpu")
    with pytest.raises(InputError, match="cannot tell the options apart"):
        local.Local(llama, "likelihood", False, "cpu").answer(
            [replace(YEARS[0], options=("eve", "Eve"))]
        )


def test_a_masked_model_or_one_without_its_head_is_refused(llama, tmp_path):
    from transformers import AutoModel

    AutoModel.from_pretrained(llama).save_pretrained(tmp_path / "headless")
    for folder in (tiny_models.language_model(tmp_path / "bert", "bert"), tmp_path / "headless"):
        with pytest.raises(InputError, match="left to right"):
            local.Local(str(folder), "likelihood", False, "cpu")
