import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import tiny_models
from browsing import opened
from semres.cli import main
from semres.concepts.folder import _strongest_images, describe_folder, find_copies
from semres.concepts.orders import Activations
from semres.concepts.report import details, summary
from semres.inputs.images import ImageFiles
from semres_book.concepts import objects

HOSTILE = "<img src=x onerror=alert(1)> $\\oops{$"


def semres_concepts(capsys, *arguments, status=0):
    with pytest.raises(SystemExit, match=str(status)):
        main(["concepts", *map(str, arguments)])
    captured = capsys.readouterr()
    return captured.err if status else captured.out


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    home = tmp_path_factory.mktemp("my concepts")
    for name, kind in (
        ("10", objects.HOME[0]),
        ("9", objects.UNSEEN[0]),
        (HOSTILE, objects.UNSEEN[7]),
    ):
        (home / name).mkdir()
        for copy in range(9):
            objects.render(kind, (copy,)).save(home / name / f"{copy}.png")
    (home / "9" / "8.png").rename(home / "9" / "extra.png")
    Image.open(home / "9" / "0.png").save(home / "9" / "copy.bmp")
    return home


@pytest.mark.parametrize(
    "model, width", [("timm/resnet18.a1_in1k", 512), ("facebook/dinov2-small", 384)]
)
def test_the_json_describes_each_folder_by_its_name(folder, capsys, downloaded, model, width):
    found = json.loads(semres_concepts(capsys, folder, "--model", downloaded(model), "--json"))
    assert (found["format"], found["attributes"], found["accuracy"]) == (1, width, 1)
    assert {one["name"]: one["images"] for one in found["concepts"]} == {
        "10": 9,
        "9": 10,
        HOSTILE: 9,
    }
    for one in found["concepts"]:
        lengths = one["orders"]["Eq. 3"]["calibrated"]
        assert one["orders"]["Eq. 3"]["balanced"].keys() == lengths.keys()
        assert len(one["lengths_by_split"]) == 11
        assert one["description_length"] == np.median(one["lengths_by_split"])
        assert 1 <= one["description_length"] == lengths["tolerance"] <= lengths["best"] <= width
    assert len({one["orders"]["Eq. 2"]["top_attributes"][0] for one in found["concepts"]}) == 3
    assert any("near-copies" in note for note in found["notes"])
    assert any("negative" in note for note in found["notes"]) == ("dino" in model)


def test_the_report_stands_alone_and_shows_a_name_as_text(
    folder, capsys, tmp_path, browser, downloaded
):
    downloaded("timm/resnet18.a1_in1k")
    assert HOSTILE in semres_concepts(capsys, folder, "--details", "--report", tmp_path / "r.html")
    with opened(browser, tmp_path / "r.html") as (page, faults):
        assert HOSTILE in page.inner_text("body") and page.locator("img").count() >= 2 + 3 * 3
        drivers = page.locator(".attribute").first.locator("figcaption").all_inner_texts()
        assert drivers[0] == "10"
        for words in (
            str(folder),
            "resnet18.a1_in1k",
            "over 11 splits",
            "chance is 1 in 3",
            "RoA: ",
        ):
            assert words in page.inner_text("body")
        assert page.evaluate("document.documentElement.scrollWidth <= window.innerWidth")
        assert not faults


def test_a_model_near_chance_is_called_so(tmp_path, tmp_path_factory, capsys):
    rng = np.random.default_rng(0)
    for place in range(48):
        (tmp_path / str(place % 4)).mkdir(exist_ok=True)
        Image.fromarray(rng.integers(0, 256, (40, 40, 3), np.uint8)).save(
            tmp_path / str(place % 4) / f"{place}.png"
        )
    model = tiny_models.resnet(tmp_path_factory.mktemp("model"))  # no model finds classes in noise
    said = semres_concepts(capsys, tmp_path, "--model", model)
    assert "near chance" in said and "needs" not in said and "apart" not in said


def test_many_concepts_fit_one_screen_and_the_details_have_them_all(
    tmp_path, tmp_path_factory, capsys
):
    rng = np.random.default_rng(0)
    names = [f"{'a long name ' * 10}{number:02}" for number in range(24)]
    for name in names:
        (tmp_path / name).mkdir()
        colour = rng.integers(30, 226, 3)
        for copy in range(3):
            pixels = rng.normal(colour, 25, (32, 32, 3)).clip(0, 255).astype(np.uint8)
            Image.fromarray(pixels).save(tmp_path / name / f"{copy}.png")
    model = tiny_models.resnet(tmp_path_factory.mktemp("model"))
    result = describe_folder(tmp_path, model, 0.05, 0, "cpu")
    assert not capsys.readouterr().err
    lines = summary(result).splitlines()
    assert len(lines) <= 25 and max(map(len, lines)) <= 100 and "not shown" in " ".join(lines)
    everything = details(result)
    assert all(name in everything for name in names)


@pytest.mark.parametrize(
    "files, words",
    [
        ([], "has no images"),
        (["a.png", "b.png"], "2 or more concepts"),
        (["cat/a.png", "cat/b.png"], "2 or more concepts"),
        (["cat/a.png", "dog/a.png", "dog/b.png"], "'cat' has one image"),
    ],
)
def test_a_folder_that_cannot_be_studied_is_refused_before_a_model_loads(
    tmp_path, capsys, files, words
):
    for place, name in enumerate(files):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        objects.render(objects.HOME[place], (place,)).save(tmp_path / name)
    assert words in semres_concepts(capsys, tmp_path, "--model", tmp_path, status=2)


def test_images_are_copies_if_their_pixels_or_their_attributes_are_alike():
    x = np.random.default_rng(0).random((12, 50))
    x[1] = x[0] + 0.01  # as an image and its mirror
    by_pixels = np.array([0, 1, 1, 2, 3, 4, 0, 1, 2, 3, 4, 4])
    groups = find_copies(Activations(x, x), np.arange(2).repeat(6), by_pixels)
    assert groups.tolist() == [0, 0, 0, 3, 4, 5, 0, 1, 2, 3, 4, 4]


def test_the_images_shown_are_those_that_activate_an_attribute_most():
    peaks = np.array([[0, 1], [3, 0], [0, 5], [0, 2], [0, 4], [0, 3]], float)
    images = ImageFiles([Path(f"{row}.png") for row in range(6)])
    shown = _strongest_images(np.array([1, 0]), peaks, images, list("aabbcc"))
    assert [(one.path.stem, one.concept) for one in shown[1]] == [*zip("2453", "bccb", strict=True)]
    assert [one.path.stem for one in shown[0]] == ["1"]  # an image with no response drives nothing
