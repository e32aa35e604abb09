"""What a user gets from a measurement: comparisons, text, tables, figures, report and command."""

import json
import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import t

import semres
from browsing import faults_of, opened
from oracles import brute_force, circle_steps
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


def opening(result):
    return " ".join(str(result).split("\n\n")[0].split())


def test_a_clear_lead_is_shown_with_its_paired_difference():
    result = measure(similarity={"A": np.exp(-D / 0.12), "B": np.exp(-D / 0.1)}, distance=D)
    lead = 100 * result.compare("B", "A").loc[0, ["difference", "low", "high"]]
    assert re.search(r"'B' \S+ is clearly ahead of 'A'", opening(result))
    assert "{:#.3g} points, 95% interval [{:#.3g}, {:#.3g}]".format(*lead) in opening(result)
    assert "depends on n" not in opening(result)


def test_an_order_that_depends_on_n_is_called_so():
    steps = circle_steps(40)
    models = {"wide": steps <= 10, "narrow": steps <= 4}  # Theorem 3: the best ball shrinks with n
    words = opening(measure(similarity=models, distance=steps))
    assert re.search(r"depends on n\. With n = 2, 'wide' .* With n = 4, 'narrow'", words)


def test_a_leader_is_clearly_ahead_only_if_it_is_so_of_every_rival():
    erratic = np.exp(-D / 0.05)
    erratic[:2] = erratic[:2, ::-1]
    models = {"A": np.exp(-D / 0.1), "B": np.exp(-D / 0.102), "erratic": erratic}
    result = measure(similarity=models, distance=D, n=2)
    assert result.table().p_s.is_monotonic_decreasing
    assert result.compare("A", "B").low[0] > 0 > result.compare("A", "erratic").low[0]
    assert "not clearly ahead of 'erratic'" in opening(result)


def test_the_printed_result_fits_one_screen_with_no_needless_warning():
    hue = np.arange(0, 360, 18)
    code = np.exp(3 * np.cos(np.radians(hue[:, None] - np.arange(0, 360, 20))))
    many = {("network", f"layer {power}"): code**power for power in np.arange(1, 9) / 8}
    for embeddings in (code, many):
        result = measure(embeddings=embeddings, coordinates=hue, period=360)
        lines = str(result).splitlines()
        assert len(lines) <= 25 and max(map(len, lines)) <= 100 and not result.warnings
        assert all(one.name in result.details() for one in result.representations)


def test_a_caption_describes_only_what_is_drawn(monkeypatch):
    monkeypatch.setattr("semres.reports.data_uri", lambda figure: "")
    full = report.html(measure(similarity=np.exp(-D / 0.2) + 0.1, distance=D, n=2))
    bare = report.html(measure(similarity=np.eye(4), coordinates=range(4), n=2))
    for words in ("The star", "blue line", "dashed", "95% intervals.", "fitted kernels", "noise Δ"):
        assert words in full and words not in bare


def test_the_command_takes_temperatures_and_saves_the_table_and_figures(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    np.save("=code.npy", CODE)
    rows = (f"{place};{other}\n".replace(".", ",") for place, other in CODE[::2, :2].repeat(2, 0))
    (tmp_path / "truth.csv").write_text("x;y\n" + "".join(rows))
    (tmp_path / "days.txt").write_text("Monday\nTuesday\n" * 5)
    (tmp_path / "labels.txt").write_text("".join(f"item {row // 2}\n" for row in range(10)))
    command = (
        "measure --embeddings =code.npy --coordinates truth.csv --columns x --sep ; --decimal , "
        "--labels labels.txt --groups days.txt --kernel softmax --n 2 --json"
    )

    def run(extra):
        with pytest.raises(SystemExit) as stop:
            main(f"{command} {extra}".split())
        return stop.value.code, capsys.readouterr()

    _, printed = run("--temperature 0.1,1 --csv scores.csv")
    stored = json.loads(printed.out)["representations"]
    table = pd.read_csv("scores.csv")
    assert table.temperature.tolist() == [0.1, 1] and set(table.model) == {"'=code.npy"}
    by_hand = CODE - np.tile([CODE[::2].mean(axis=0), CODE[1::2].mean(axis=0)], (5, 1))
    g = np.exp(-cdist(by_hand, by_hand, "cosine") / 0.1)
    label = np.arange(10) // 2
    expected = measure(similarity=g, labels=label, coordinates=CODE[2 * label, 0], n=2).p_s[0]
    assert [table.p_s[0], stored[0]["p_s"][0]] == pytest.approx([expected] * 2)

    run("--temperature 1 --figures figures")
    assert (tmp_path / "figures" / "profile_0.pdf").read_bytes().startswith(b"%PDF")
    assert ElementTree.parse("figures/plane_n2_0.svg").getroot().tag.endswith("svg")

    for extra, words in (("--csv ./truth.csv", "overwrite"), ("--figures days.txt", "is a file")):
        status, printed = run(f"--temperature 1 {extra}")
        assert status == 2 and words in printed.err


STEPS = circle_steps(12)
G = np.exp(-STEPS / 2)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savetxt("g.csv", G, delimiter=",")
    np.savetxt("hue.txt", np.arange(12) * 30)
    return ["measure", "--similarity", "g.csv", "--coordinates", "hue.txt", "--period", "360"]


def test_json_is_all_that_is_printed_and_torch_is_never_imported(files):
    for arguments in (["--help"], [*files, "--n", "3,2", "--json", "--report", "r.html"]):
        done = subprocess.run(
            [sys.executable, "-X", "importtime", "-m", "semres", *arguments],
            capture_output=True,
            text=True,
            check=True,
        )
        assert "click" in done.stderr and " torch" not in done.stderr
    data = json.loads(done.stdout)
    assert data["n"] == [3, 2]
    assert (data["p_s"][0], data["p_i"][0]) == pytest.approx(brute_force(G, STEPS, 3), abs=1e-8)


@pytest.mark.parametrize(
    "extra, words",
    [
        ("--similarity absent.csv", "no file absent.csv"),
        ("--n two", "whole numbers"),
        ("--report g.csv", "ends in .html"),
        ("--tree g.csv", "exactly one"),
        ("--level 2", "from 0.1 to 1"),
    ],
)
def test_bad_input_gives_one_message_and_status_2(files, capsys, extra, words):
    with pytest.raises(SystemExit) as stop:
        main([*files, *extra.split()])
    out, err = capsys.readouterr()
    assert stop.value.code == 2 and words in err and out == ""
    assert np.loadtxt("g.csv", delimiter=",") == pytest.approx(G)


def test_labels_stay_text_in_the_report_and_the_terminal(tmp_path, browser):
    odd = ["<script>document.title='x'</script>", "{{ 7*7 }} & <b>", "\x1b[2J"]
    labels = odd + [f"z{i}" for i in range(9)]
    g = pd.DataFrame(G, labels, labels)
    result = measure(similarity={"<i>$\\bad{$": g, "_second": g**2}, distance=STEPS)
    assert "\x1b" not in str(result)
    report = result.report(tmp_path / "report.html")
    assert faults_of(browser, report) == []
    with opened(browser, report) as (page, _):
        text = page.inner_text("body")
        assert odd[0] in text and odd[1] in text and "<i>$\\bad{$" in text
        assert page.locator("script, b").count() == 0
        assert page.evaluate("[...document.images].filter(image => image.naturalWidth).length") == 6
        hidden = "[...document.querySelectorAll('.scroll')].map(t => t.scrollWidth - t.clientWidth)"
        page.set_viewport_size({"width": 390, "height": 800})
        assert page.locator("table.wide").count() and max(page.evaluate(hidden)) == 0
