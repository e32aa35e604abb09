"""Comparisons, tables and figures of a measurement."""

import json
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import t

import semres
from semres import InputError, measure
from semres.cli import main
from semres.measuring import report

PLACE = np.random.default_rng(0).random(10)
D = cdist(PLACE[:, None], PLACE[:, None])
CODE = np.cos(PLACE[:, None] * np.arange(1, 7))


@pytest.fixture(scope="module")
def layers():
    """Two models of two layers each."""
    rng = np.random.default_rng(0)
    embeddings = {
        (model, layer): rng.normal(CODE, noise)
        for model in ("=net", "模型")
        for layer, noise in (("early", 9), ("late", 0.1))
    }
    return measure(embeddings=embeddings, coordinates=PLACE, n=[2, 3])


def test_compare_equals_a_jackknife_of_score_that_leaves_out_each_item():
    first, second = np.exp(-D / 0.1), np.exp(-D / 0.12)

    def gap(kept):
        a, b = (semres.score(g[kept][:, kept], D[kept][:, kept], 3) for g in (first, second))
        return np.array([a.p_s - b.p_s, a.p_i - b.p_i])

    whole = gap(np.arange(10))
    half = t.ppf(0.975, 9) * 3 * np.std([gap(np.arange(10) != out) for out in range(10)], axis=0)
    result = measure(similarity={"first": first, "second": second}, distance=D, n=3)
    table = result.compare("first", 1)
    assert table[["score", "n"]].values.tolist() == [["p_s", 3], ["p_i", 3]]
    assert (
        pytest.approx(np.array([whole - half, whole, whole + half]), abs=1e-6)
        == table[["low", "difference", "high"]].values.T
    )
    assert table.low.min() > 0  # although their own intervals overlap
    assert (result.table().p_s_high[1] > result.table().p_s_low[0]).item()


def test_compare_seldom_tells_equally_good_codes_apart():
    rng = np.random.default_rng(0)
    covered = []
    for _ in range(4):
        place = rng.random(10)
        code = np.cos(place[:, None] * np.arange(1, 7))
        copies = {name: rng.normal(code, 0.5) for name in "abcd"}
        result = measure(embeddings=copies, coordinates=place, n=2)
        covered += [result.compare(*pair).eval("low <= 0 <= high") for pair in ("ab", "cd")]
    assert np.mean(covered) >= 0.85


@pytest.mark.parametrize("which, words", [("=net lat", "Did you mean"), (4, "from 0 to 3")])
def test_compare_refuses_what_was_not_measured(layers, which, words):
    with pytest.raises(InputError, match=words):
        layers.compare(0, which)


def test_the_table_has_model_and_layer_apart_and_the_best_fit(layers):
    table = layers.table().query("n == 2").set_index(["model", "layer"])
    best = layers.representations[3].fits[0]
    late = table.loc["模型", "late"]
    assert (late.fit, late.resolution, late.noise) == (best.kernel, best.resolution, best.noise)
    assert [late.resolution_low, late.resolution_high] == best.resolution_interval.tolist()
    assert [late.noise_low, late.noise_high] == best.noise_interval.tolist()
    assert table.resolution.isna().tolist() == [True, False, True, False]


@pytest.mark.filterwarnings("error")  # such as of a letter that the font lacks
def test_depth_has_a_line_and_a_colour_for_each_model(layers):
    figure = layers.figures()["depth_p_s"]
    figure.draw_without_rendering()
    first, second = figure.axes[0].lines
    assert first.get_color() != second.get_color()
    assert [*first.get_ydata(), *second.get_ydata()] == layers.table().query("n == 2").p_s.tolist()
    assert [text.get_text() for text in figure.legends[0].texts] == ["=net", "model 2"]


def test_the_text_opens_with_the_finding(layers):
    opening = " ".join(str(layers).split("\n\n")[0].split())
    best = max(layers.representations, key=lambda one: one.p_s[0])
    assert opening.count(". ") == 2 and f"{best.name!r} (right {best.p_s[0]:.1%}" in opening
    assert "in 2 of the 4 (the bar is p < 0.01)" in opening


def test_a_caption_describes_only_what_is_drawn(monkeypatch):
    monkeypatch.setattr(report, "data_uri", lambda figure: "")
    full = report.html(measure(similarity=np.exp(-D / 0.2) + 0.1, distance=D, n=2))
    bare = report.html(measure(similarity=np.eye(4), coordinates=range(4), n=2))
    for words in ("The star", "blue line", "dashed", "95% intervals.", "fitted kernels", "noise Δ"):
        assert words in full and words not in bare


def test_the_command_takes_temperatures_and_saves_the_table_and_figures(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    np.save("=code.npy", CODE)
    rows = (f"{place};{other}\n".replace(".", ",") for place, other in CODE[:, :2])
    (tmp_path / "truth.csv").write_text("x;y\n" + "".join(rows))
    (tmp_path / "days.txt").write_text("Monday\nTuesday\n" * 5)
    command = [
        "measure",
        "--embeddings",
        "=code.npy",
        "--coordinates",
        "truth.csv",
        "--columns",
        "x",
        "--sep",
        ";",
        "--decimal",
        ",",
        "--groups",
        "days.txt",
        "--kernel",
        "softmax",
        "--n",
        "2",
        "--json",
    ]

    def run(extra):
        with pytest.raises(SystemExit) as stop:
            main([*command, *extra.split()])
        return stop.value.code, capsys.readouterr()

    _, printed = run("--temperature 0.1,1 --csv scores.csv")
    stored = json.loads(printed.out)["representations"]
    table = pd.read_csv("scores.csv")
    assert table.temperature.tolist() == [0.1, 1] and set(table.model) == {"'=code.npy"}
    by_hand = CODE - np.tile([CODE[::2].mean(axis=0), CODE[1::2].mean(axis=0)], (5, 1))
    g = np.exp(-cdist(by_hand, by_hand, "cosine") / 0.1)
    expected = semres.score(g, cdist(CODE[:, :1], CODE[:, :1])).p_s
    assert [table.p_s[0], stored[0]["p_s"][0]] == pytest.approx([expected] * 2)

    run("--temperature 1 --figures figures")
    assert (tmp_path / "figures" / "profile_0.pdf").read_bytes().startswith(b"%PDF")
    assert ElementTree.parse("figures/plane_n2_0.svg").getroot().tag.endswith("svg")

    for extra, words in (("--csv ./truth.csv", "overwrite"), ("--figures days.txt", "is a file")):
        status, printed = run(f"--temperature 1 {extra}")
        assert status == 2 and words in printed.err
