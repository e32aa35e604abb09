"""The best match in `measure`, and identification from labels or queries alone."""

import json
import re
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.spatial.distance import cdist
from scipy.stats import t

import semres
from browsing import faults_of
from semres import InputError, measure
from semres.cli import main
from semres.paths import sources

RNG = np.random.default_rng(0)
DOCUMENTS = RNG.normal(size=(12, 6)) * RNG.uniform(0.2, 5, (12, 1)) + 1
QUERIES = RNG.normal(DOCUMENTS, 2)
NAMES = [f"d{row}" for row in range(12)]


def cosine(first, second):
    return 1 - cdist(first, second, "cosine")


def by_listing(g, own, label, n):
    """Each probe's accuracy over every set of n - 1 other labels. NaN in g hides a sample."""
    accuracies = []
    for row, mine in zip(g, own, strict=True):
        best = {one: np.nanmax(row[label == one]) for one in set(label)}
        rivals = [value for one, value in best.items() if one != mine]
        draws = np.array([[best[mine], *drawn] for drawn in combinations(rivals, n - 1)])
        wins = draws >= draws.max(axis=1, keepdims=True) - 1e-12
        accuracies.append((wins[:, 0] / wins.sum(axis=1)).mean())
    return np.array(accuracies)


def only(**given):
    (representation,) = measure(**given).representations
    return representation


def top1_of_all(**given):
    return only(**given).top1[-1]


@pytest.mark.parametrize("coarse", [False, True])
@pytest.mark.parametrize("kernel", [None, "dot", "softmax", "threshold"])
def test_queries_equal_a_listing_of_every_set_of_rivals_and_semres_score(kernel, coarse):
    x, q = (np.where(one > 1, 1.0, -1.0) if coarse else one for one in (DOCUMENTS, QUERIES))
    centred = cosine(q - x.mean(axis=0), x - x.mean(axis=0)).round(13)
    order, similarity, option = {
        None: (cosine(q, x), centred.clip(0), {}),
        "dot": (q @ x.T, (q @ x.T).clip(0), {}),
        "softmax": (centred, np.exp(centred / 0.2), {"temperature": 0.2}),
        "threshold": (1.0 * (cdist(q, x) <= 4), cdist(q, x) <= 4, {"threshold": 4}),
    }[kernel]
    n, rows = [2, 5, 12], np.arange(12)
    result = measure(embeddings=x, queries=q, n=n, kernel=kernel, **option)
    expected = [by_listing(order, rows, rows, count).mean() for count in n]
    assert result.representations[0].top1 == pytest.approx(expected, abs=1e-12)
    luce = semres.score(similarity, 1 - np.eye(12), n, own=rows)
    assert result.p_s is None and result.p_i == pytest.approx(luce.p_i, abs=1e-8)
    assert result.top1_chance == pytest.approx(1 / np.array(n))
    assert bool(result.warnings) == (coarse or kernel == "threshold")


def test_labels_equal_a_listing_and_what_they_give_beside_a_truth():
    label = np.array([0, 0, 0, 0, 1, 1, 2, 2, 2, 3, 3, 4])  # the last is a rival, and no probe
    x = np.random.default_rng(1).normal(DOCUMENTS[label], 2)
    g = np.where(np.eye(12), np.nan, cosine(x, x))[:-1]
    weights = 1 / np.bincount(label)[label[:-1]]
    expected = [np.average(by_listing(g, label[:-1], label, n), weights=weights) for n in (2, 5)]
    alone = only(embeddings=x, labels=label, n=[2, 5, 6])
    beside = only(embeddings=x, labels=label, coordinates=label, n=[2, 5, 6])
    for one in (alone, beside):
        assert one.top1 == pytest.approx([*expected, np.nan], nan_ok=True)
    assert alone.p_i == pytest.approx(beside.p_i) and alone.capacity == beside.capacity
    nearest = label[np.nanargmax(g, axis=1)] == label[:-1]
    assert alone.nearest_accuracy == pytest.approx(np.average(nearest, weights=weights))


def test_labels_of_different_sizes_get_the_plain_accuracy_beside_the_balanced_one():
    rng, label = np.random.default_rng(0), np.repeat([3, 10, 7], [60, 8, 4])
    x = rng.normal(rng.normal(size=(11, 6))[label], 1.5)
    is_right = label[(cosine(x, x) - 9 * np.eye(72)).argmax(axis=1)] == label
    balanced = np.mean([is_right[label == one].mean() for one in set(label)])
    assert is_right.mean() > balanced + 0.1
    result = measure(embeddings=x, labels=label)
    assert result.representations[0].plain_accuracy == pytest.approx(is_right.mean())
    words = " ".join(str(result).split())
    assert re.search(
        f"{balanced:.1%} of the time.*each probe equally, is {is_right.mean():.1%}", words
    )
    assert "95%" not in words  # three labels give no interval
    assert f"{is_right.mean():.3f}" in str(
        measure(embeddings={"a": x, "b": x[:, :3]}, labels=label)
    )
    assert "plain accuracy" not in str(measure(embeddings=x, labels=np.arange(72) % 3))


def test_an_order_is_not_said_to_depend_on_n_without_an_interval():
    noise = {name: np.random.default_rng(ord(name)).normal(size=(40, 6)) for name in "abcdef"}
    results = [
        measure(embeddings={name: noise[name] for name in pair}, labels=np.arange(40) % 5)
        for pair in combinations(noise, 2)
    ]
    gaps = [first.top1 - second.top1 for first, second in (r.representations for r in results)]
    assert any(gap.min() < 0 < gap.max() for gap in gaps)
    assert not any("depends on n" in " ".join(str(result).split()) for result in results)


def test_a_test_set_and_row_numbers_are_queries_as_the_guide_says():
    rows, label = np.array([5, 0, 5, 9, 2, 7, 7]), np.arange(12) % 3
    nearest = cosine(QUERIES[rows], DOCUMENTS).argmax(axis=1)
    for labels in (range(12), label):
        own, found = np.take(labels, rows), np.take(labels, nearest)
        queries = pd.DataFrame(QUERIES[rows], index=own)
        top1 = top1_of_all(embeddings=DOCUMENTS, labels=labels, queries=queries)
        assert top1 == pytest.approx(np.mean(own == found))


def test_queries_and_documents_are_pooled_on_one_scale_which_is_named():
    rng = np.random.default_rng(0)
    vectors = rng.normal(np.tile(rng.normal(size=(40, 100)), (2, 1)), 2)
    vectors[:40, 0] *= 30  # a unit that is huge in the documents alone
    given = {
        "texts": [f"d{row}" for row in range(40)],
        "queries": [f"q{row}" for row in range(40, 80)],
        "model": lambda texts: vectors[[int(text[1:]) for text in texts], None],
    }
    scaled = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    scaled *= np.minimum(1, np.sort(scaled.std(axis=0))[-3] / scaled.std(axis=0))
    result, expected = measure(**given), only(embeddings=scaled[:40], queries=scaled[40:])
    assert result.p_i == pytest.approx(expected.p_i, abs=1e-6) and "scaled-mean" in str(result)
    assert "scaled-mean" not in str(measure(**given, pooling="mean"))


def test_chance_is_what_noise_scores_when_labels_differ_in_size():
    label = np.repeat(np.arange(300), np.resize([2, 2, 3, 9], 300))
    noise = {
        str(draw): np.random.default_rng(draw).normal(size=(len(label), 30)) for draw in range(5)
    }
    result = measure(embeddings=noise, labels=label, n=[2, 4])
    scored = np.mean([one.top1 for one in result.representations], axis=0)
    assert scored == pytest.approx(result.top1_chance, abs=0.02)
    assert scored[0] < 0.45  # so 1/n would be wrong: the probe's label lacks the probe
    sizes = [2, 2, 3, 9]
    at_two = np.mean([(mine - 1) / (mine - 1 + other) for mine, other in product(sizes, sizes)])
    assert result.top1_chance[0] == pytest.approx(at_two, abs=0.01)


def test_all_candidates_equal_the_evaluator_of_sentence_transformers():
    from types import SimpleNamespace

    evaluation = pytest.importorskip("sentence_transformers.sentence_transformer.evaluation")
    import torch

    label = np.array([0, 0, 1, 2, 3, 3, 3, 4, 5, 6, 7, 8])  # several relevant documents
    asked = np.array([0, 0, 0, 1, 2, 3, 3, 4, 5, 5] * 3)  # and documents with no query
    q = np.random.default_rng(1).normal(DOCUMENTS[label.searchsorted(asked)], 3)
    vectors = {f"q{row}": one for row, one in enumerate(q)} | dict(
        zip(NAMES, DOCUMENTS, strict=True)
    )
    evaluator = evaluation.InformationRetrievalEvaluator(
        {f"q{row}": f"q{row}" for row in range(len(q))},
        dict(zip(NAMES, NAMES, strict=True)),
        {f"q{row}": set(np.array(NAMES)[label == one]) for row, one in enumerate(asked)},
        score_functions={"cosine": pytest.importorskip("sentence_transformers.util").cos_sim},
    )
    evaluator.embed_inputs = lambda _, texts, **how: torch.tensor(
        np.array([*map(vectors.get, texts)])
    )
    theirs = evaluator.compute_all_metrics(SimpleNamespace())["cosine"]["accuracy@k"][1]
    ours = top1_of_all(embeddings=DOCUMENTS, labels=label, queries=pd.DataFrame(q, index=asked))
    assert 0.2 < theirs < 0.9 and ours == pytest.approx(theirs)


def test_capacity_confusions_and_compare_follow_from_the_matrix():
    noisier = np.random.default_rng(1).normal(QUERIES, 3)
    queries = {"b": noisier, "a": QUERIES}
    result = measure(
        embeddings=dict.fromkeys("ab", DOCUMENTS), queries=queries, n=[3, 12], level=0.9
    )
    g, rows = cosine(QUERIES, DOCUMENTS), np.arange(12)
    one = result.representations[0]
    curve = np.array([by_listing(g, rows, rows, n).mean() for n in range(2, 13)])
    assert 1 < one.top1_capacity == 1 + (curve >= 0.9).sum() < 12
    missed = {(str(row), str(best)) for row, best in enumerate(g.argmax(axis=1)) if row != best}
    assert {(pair["probe"], pair["rival"]) for pair in one.confusions} == missed

    def gap(kept):
        matrices = (cosine(q[kept], DOCUMENTS[kept]) for q in (QUERIES, noisier))
        first, second = (by_listing(m, kept, kept, 3).mean() for m in matrices)
        return first - second

    half = t.ppf(0.975, 11) * 11**0.5 * np.std([gap(np.delete(rows, out)) for out in rows])
    found = result.compare("a", "b").query("score == 'top1' and n == 3").iloc[0]
    assert [found.low, found.difference, found.high] == pytest.approx(
        gap(rows) + half * np.r_[-1:2]
    )


def test_a_perfect_score_on_few_queries_is_not_called_certain():
    one = only(embeddings=DOCUMENTS, queries=DOCUMENTS + 1e-3)
    assert one.top1[-1] == 1 and one.top1_interval[:, -1] == pytest.approx([0.025 ** (1 / 12), 1])


def test_a_duplicate_document_gets_half_unless_it_shares_the_label():
    x, q = DOCUMENTS[[0, 0, 1, 2]], DOCUMENTS[[0, 0, 1, 2]] + 1e-3
    result = measure(embeddings=x, queries=q)
    assert (
        result.representations[0].top1[-1] == 0.75 and "50.0% of the probes" in result.warnings[0]
    )
    assert top1_of_all(embeddings=x, queries=q, labels=list("aabc")) == 1


def test_copies_of_a_probe_are_pointed_out():
    q = np.where(np.arange(12)[:, None] < 3, DOCUMENTS, QUERIES)
    assert (
        "25.0% of the probes have an exact copy"
        in measure(embeddings=DOCUMENTS, queries=q).warnings[0]
    )
    assert only(embeddings=DOCUMENTS.repeat(2, 0), labels=np.arange(24) // 2).matches_itself


def test_queries_go_by_label_in_any_order_and_never_silently_by_position():
    expected = top1_of_all(embeddings=DOCUMENTS, queries=QUERIES)
    documents, queries = pd.DataFrame(DOCUMENTS, NAMES), pd.DataFrame(QUERIES, NAMES)
    assert top1_of_all(embeddings=documents, queries=queries[::-1]) == pytest.approx(expected)
    numbered, asked = pd.DataFrame(DOCUMENTS), pd.DataFrame(QUERIES)
    for pair in ((numbered[::-1], asked), (numbered, asked[::-1])):
        assert top1_of_all(embeddings=pair[0], queries=pair[1]) == pytest.approx(expected)
    columns_reversed = queries.add_prefix("f").iloc[:, ::-1]
    found = top1_of_all(embeddings=documents.add_prefix("f"), queries=columns_reversed)
    assert found == pytest.approx(expected)
    by_topic = numbered.assign(category=list("ab") * 6)  # which does not make a whole topic right
    assert top1_of_all(embeddings=by_topic, queries=QUERIES) == pytest.approx(expected)

    both_ids = asked.assign(id=range(12), doc_id=range(12))[::-1].assign(id=range(12))
    given = {
        "embeddings": numbered.assign(id=range(12)),
        "queries": both_ids.reset_index(drop=True),
    }
    with pytest.raises(InputError, match="--label-column doc_id,id"):
        measure(**given)
    assert top1_of_all(**given, label_column="doc_id,id") == pytest.approx(expected)

    renamed = queries.rename(index=str.upper).add_prefix("q", axis=0)
    for rows, probes in ((documents, renamed), (DOCUMENTS, asked[::-1])):
        with pytest.raises(InputError, match="--label-column none"):
            measure(embeddings=rows, queries=probes)
    found = top1_of_all(embeddings=documents, queries=renamed, label_column="none")
    assert found == pytest.approx(expected)

    with pytest.raises(InputError, match="alphabetical order.*--label-column embeddings=none"):
        measure(embeddings=documents.sort_index(), queries=QUERIES)
    both = {"embeddings": documents.sort_index(), "queries": queries.sort_index().to_numpy()}
    assert top1_of_all(**both, label_column="embeddings=none") == pytest.approx(expected)

    with pytest.raises(InputError, match=r"'d0', 'd1'.*--shared-only"):
        measure(embeddings=documents[2:], queries=queries)
    result = measure(embeddings=documents[2:], queries=queries, shared_only=True)
    assert result.queries == 10 and "left out" in result.notes[0]


@pytest.mark.parametrize(
    "given, words",
    [
        ({}, "matched with itself"),
        ({"labels": NAMES}, "matched with itself"),
        ({"labels": ["a"] * 12}, "at least 2"),
        ({"queries": QUERIES[:5]}, "share no label"),
        ({"queries": QUERIES[:, :5]}, "one model"),
        ({"queries": QUERIES * (np.arange(12) != 3)[:, None]}, "as a query for item '3'"),
        ({"queries": QUERIES[0]}, "at least two"),
        ({"embeddings": None, "texts": NAMES, "model": len, "queries": QUERIES}, "texts too"),
        ({"queries": QUERIES, "n": 13}, "12 items"),
        ({"queries": QUERIES, "coordinates": range(12)}, "no true distance"),
        ({"queries": QUERIES, "groups": [0, 1] * 6}, "not with queries"),
        ({"queries": QUERIES, "period": 3}, "only with coordinates"),
        ({"queries": QUERIES, "embeddings": {"a": DOCUMENTS, "b": DOCUMENTS}}, "its own queries"),
    ],
)
def test_what_cannot_be_measured_is_refused(given, words):
    with pytest.raises(InputError, match=words):
        measure(**{"embeddings": DOCUMENTS} | given)


def test_texts_and_images_are_looked_up_through_the_model(tmp_path):
    def letters(texts):
        return np.array([[text.count(letter) for letter in "abcdehlnoprt"] for text in texts])

    texts, queries = ["apple", "carrot", "bean", "pear"], ["appel", "pear", "been", "reap"]
    assert top1_of_all(texts=texts, queries=queries, model=letters) == 0.75
    pd.DataFrame({"text": texts}).to_csv(tmp_path / "d.csv", index=False)
    pd.DataFrame({"text": queries}).to_csv(tmp_path / "q.csv", index=False)
    assert top1_of_all(texts=tmp_path / "d.csv", queries=tmp_path / "q.csv", model=letters) == 0.75

    colours = {"known": ["red", "lime", "blue"], "asked": ["crimson", "seagreen", "maroon"]}
    for folder, names in colours.items():
        for label, colour in zip("rgb", names, strict=True):
            (tmp_path / folder / label).mkdir(parents=True)
            Image.new("RGB", (4, 4), colour).save(tmp_path / folder / label / "1.png")
    one = only(
        images=tmp_path / "known",
        queries=tmp_path / "asked",
        model=lambda images: np.array([image.getpixel((0, 0)) for image in images]),
    )
    assert one.confusions == [{"probe": "b", "rival": "r", "chance": 1.0}]


def test_the_command_prints_one_screen_and_saves_everything(tmp_path, monkeypatch, capsys, browser):
    monkeypatch.chdir(tmp_path)
    np.savez("d.npz", early=DOCUMENTS[:, :3], late=DOCUMENTS)
    np.savez("q.npz", early=QUERIES[:, :3], late=QUERIES)

    def run(extra):
        with pytest.raises(SystemExit) as stop:
            main(f"measure --embeddings d.npz:late --queries q.npz:late {extra}".split())
        assert not stop.value.code
        return capsys.readouterr().out

    stored = json.loads(run("--json --csv scores.csv"))
    accuracy = np.mean(cosine(QUERIES, DOCUMENTS).argmax(axis=1) == np.arange(12))
    assert stored["p_s"] is None and stored["n"] == [2, 4, 8, 12]
    last = stored["representations"][0]["top1"][-1], pd.read_csv("scores.csv").top1.iloc[-1]
    assert last == pytest.approx([accuracy] * 2)
    for extra in ("", "--embeddings d.npz:early --queries q.npz:early --report r.html"):
        lines = run(extra).splitlines()
        assert len(lines) <= 25 and max(map(len, lines)) <= 100
        assert f"{accuracy:.1%}" in " ".join(lines) and "p_S" not in run(f"{extra} --details")
    assert faults_of(browser, tmp_path / "r.html") == []


def blocks_of(page):
    text = (sources() / "book" / "guide" / page).read_text(encoding="utf-8")
    return re.findall(r"```python\n(.*?)```", text, re.DOTALL)


def test_the_guides_samples_run_and_find_what_it_says(capsys, without_null):
    names, printed = {}, []
    for block in blocks_of("measuring.md") + blocks_of("scoring.md"):
        if "MiniLM" not in block:
            exec(block, names)
            printed.append(" ".join(capsys.readouterr().out.split()))
    assert float(re.search(r"item ([\d.]+)% of the time", printed[0])[1]) > 50
    assert re.search(r"'whole' \(9.\..%\) is clearly ahead of 'signs'", printed[1])
    assert "Similarity falls with true distance" in printed[2]
    assert re.search(r"100 0.91\d+ .* 2 0.14", printed[5])


def test_the_guides_months_lie_on_a_circle(downloaded, capsys, without_null):
    downloaded("sentence-transformers/all-MiniLM-L6-v2")
    (block,) = (block for block in blocks_of("measuring.md") if "MiniLM" in block)
    exec(block, {"np": np, "semres": semres})
    assert "Similarity falls with true distance" in " ".join(capsys.readouterr().out.split())
