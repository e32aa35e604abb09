import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image
from torchvision.transforms.functional import to_tensor

from semres import InputError, measure
from semres.inputs.images import list_images, open_image
from semres.models.encoders import embed, wrap
from semres.models.pretrained import explain_load_failure, load_encoder

RAMP = np.tile(np.linspace(0, 255, 12).astype(np.uint8), (8, 1))
HUES = pd.Series(np.arange(12) * 21, [f"hue{i}" for i in range(12)])


def patch(hue):
    return Image.new("HSV", (32, 32), (hue, 255, 255)).convert("RGB")


@pytest.fixture
def folder(tmp_path):
    for name, hue in HUES.items():
        patch(hue).save(tmp_path / f"{name}.PNG")
    for name in (".DS_Store", "._hue0.PNG", "Thumbs.db"):
        (tmp_path / name).write_text("junk")
    return tmp_path


def test_every_kind_of_image_opens_as_it_looks(tmp_path):
    grey, exif = Image.fromarray(RAMP), Image.Exif()
    exif[0x0112] = 6
    grey.save(tmp_path / "grey.png")
    grey.rotate(90, expand=True).save(tmp_path / "turned.png", exif=exif)
    grey.convert("CMYK").save(tmp_path / "cmyk.tif")
    grey.convert("P").save(tmp_path / "palette.gif")
    Image.fromarray(RAMP.astype(np.uint16) * 257).save(tmp_path / "deep.png")
    Image.fromarray(np.dstack([0 * RAMP] * 3 + [255 - RAMP])).save(tmp_path / "alpha.png")
    for path in tmp_path.iterdir():
        assert np.asarray(open_image(path), float) == pytest.approx(np.dstack([RAMP] * 3), abs=1), (
            path
        )


def test_a_folder_is_listed_in_natural_order_and_a_corrupt_file_is_named(folder):
    notes = []
    (folder / "notes.txt").touch()
    assert list_images(folder, notes)[0] == [f"{name}.PNG" for name in HUES.index]
    assert notes == ["Left out, as not images of a known type: 'notes.txt'."]
    (folder / "hue7.PNG").write_bytes((folder / "hue7.PNG").read_bytes()[:60])
    with pytest.raises(InputError, match="hue7.PNG"):
        measure(images=folder, model=lambda batch: np.eye(len(batch)), coordinates=HUES)


def test_a_module_gives_what_it_gives_by_hand_and_is_left_as_it_was(folder):
    torch.manual_seed(0)
    net = torch.nn.Sequential(
        torch.nn.Conv2d(3, 6, 3),
        torch.nn.ReLU(inplace=True),
        torch.nn.BatchNorm2d(6),
        torch.nn.Dropout(),
    )
    truth = {"coordinates": HUES[::-1], "period": 255}
    result = measure(
        images=folder, model=net, preprocess=to_tensor, layers=["0", "output"], **truth
    )
    assert net.training and not net[0]._forward_hooks and net[2].num_batches_tracked == 0
    pixels = torch.stack([to_tensor(patch(hue)) for hue in HUES])
    for representation, part in zip(result.representations, (net[0], net.eval()), strict=True):
        by_hand = measure(embeddings=part(pixels).mean((2, 3)), labels=HUES.index, **truth)
        assert representation.p_s == pytest.approx(by_hand.p_s, abs=1e-5)
    with pytest.raises(InputError, match="preprocess"):
        measure(images=folder, model=net, **truth)
    with pytest.raises(InputError, match="Unknown layer 'conv'.*0, 1"):
        measure(images=folder, model=net, preprocess=to_tensor, layers="conv", **truth)


def test_class_folders_are_labels_with_several_samples(tmp_path):
    for name, hue in HUES.items():
        (tmp_path / name).mkdir()
        for shift in range(2):
            patch(hue + shift).save(tmp_path / name / f"{shift}.png")
    result = measure(
        images=tmp_path,
        model=lambda batch: [image.getpixel((0, 0)) for image in batch],
        coordinates=HUES,
        period=255,
    )
    assert (result.items, result.samples) == (12, 24) and result.representations[0].structured


@pytest.mark.parametrize(
    "pooling, expected",
    [
        ("mean", [2, 3]),
        ("max", [4, 5]),
        ("cls", [0, 1]),
        ("last", [4, 5]),
        ("flatten", [*range(6)]),
        (lambda x: x.sum(1), [6, 9]),
    ],
)
def test_pooling_over_tokens(pooling, expected):
    tokens = torch.arange(6.0).reshape(1, 3, 2)
    assert embed(wrap(torch.nn.Identity()), tokens, ["output"], pooling)["output"].tolist() == [
        expected
    ]


def test_by_default_neither_a_huge_token_nor_a_huge_unit_hides_what_the_rest_hold():
    rng = np.random.default_rng(0)
    hue = np.arange(0, 360, 15)
    code = np.cos(np.radians(hue[:, None] - rng.uniform(0, 360, 100)))
    plain = np.stack([code] * 4, axis=1)
    huge_token, huge_unit = plain.copy(), plain.copy()
    huge_token[:, 0] = 300 * np.eye(100)[0] + 30 * rng.normal(size=code.shape)
    huge_unit[..., 0] = rng.normal(100, 20, (24, 1))
    clean = measure(embeddings=code, coordinates=hue, period=360, n=2).p_s[0]
    for tokens in (huge_token, huge_unit):
        given = {"images": tokens, "model": torch.nn.Identity(), "coordinates": hue, "period": 360}
        assert measure(**given, n=2).p_s[0] == pytest.approx(clean, abs=0.02)
        assert measure(**given, n=2, pooling="mean").p_s[0] < clean - 0.1


def test_the_middle_of_gpt2_orders_years_better_than_its_plain_mean_shows(downloaded):
    years = np.random.default_rng(1).choice(np.arange(1200, 2000), 32, replace=False)
    encoder = load_encoder(downloaded("distilbert/distilgpt2"), True, "cpu")
    texts = [f"Born in {year}" for year in years]
    pooled = {str(how): embed(encoder, texts, ["4"], how)["4"] for how in (None, "mean")}
    assert measure(embeddings=pooled, coordinates=years, n=2).compare(0, 1).low[0] > 0


def test_torchvision_gives_what_its_classifier_reads(monkeypatch):
    """With planted weights: only their download is replaced."""
    from torchvision import models

    reference = models.resnet18().eval()
    monkeypatch.setattr(
        models.WeightsEnum, "get_state_dict", lambda *_, **__: reference.state_dict()
    )
    layers = embed(load_encoder("torchvision/resnet18", False, "cpu"), [patch(9)], ["all"])
    assert list(layers) == ["layer1", "layer2", "layer3", "layer4", "output"]
    with torch.no_grad():
        logits = reference(models.ResNet18_Weights.DEFAULT.transforms()(patch(9))[None])
        assert torch.allclose(reference.fc(torch.tensor(layers["output"])), logits, atol=1e-4)


@pytest.mark.parametrize(
    "name, layer", [("timm/resnet18.a1_in1k", "layer1"), ("facebook/dinov2-small", 1)]
)
def test_real_image_models_know_hue(folder, downloaded, name, layer):
    downloaded(name)
    result = measure(
        images=folder, model=name, layers=[layer, "output"], coordinates=HUES, period=255
    )
    early, late = result.representations
    assert early.structured and early.p_s[0] != late.p_s[0]


@pytest.mark.parametrize(
    "name",
    ["sentence-transformers/all-MiniLM-L6-v2", "distilbert/distilgpt2", "google-t5/t5-small"],
)
def test_padding_does_not_change_a_texts_embedding_and_long_texts_are_refused(downloaded, name):
    encoder = load_encoder(downloaded(name), True, "cpu")
    for pooling in ("mean", "last"):
        alone = embed(encoder, ["a cat"], ["1", "output"], pooling)
        padded = embed(encoder, ["a cat", "a much longer text than that"], ["1", "output"], pooling)
        for layer in alone:
            assert padded[layer][0] == pytest.approx(alone[layer][0], rel=1e-3, abs=1e-3)
    with pytest.raises(InputError, match="never cut"):
        embed(encoder, ["word " * 2000], ["output"])


def test_a_model_that_cannot_be_loaded_is_named(tmp_path):
    for name in ("timm/no_such_net", "torchvision/resnet19", str(tmp_path)):
        with pytest.raises(InputError, match="no_such_net|resnet18|Cannot load"):
            load_encoder(name, False)
    if not torch.cuda.is_available():
        with pytest.raises(InputError, match="'cuda' is not available"):
            load_encoder("resnet18", False, "cuda")


def test_a_users_own_pooling_can_view_the_maps_of_a_timm_model(downloaded):
    encoder = load_encoder(downloaded("timm/resnet18.a1_in1k"), False, "cpu")
    images = [Image.new("RGB", (32, 32), colour) for colour in ("red", "blue")]
    viewed, flat = (
        embed(encoder, images, ["layer4"], pooling)["layer4"]
        for pooling in (lambda maps: maps.view(len(maps), -1), "flatten")
    )
    assert viewed.shape == (2, 512 * 7 * 7) and (viewed == flat).all()


def test_the_hubs_progress_bars_stay_out_of_a_pipe_while_a_model_loads(capsys):
    from huggingface_hub.utils import tqdm

    with explain_load_failure("a model"):
        list(tqdm(range(3)))
    assert capsys.readouterr().err == ""
    list(tqdm(range(3)))
    assert "100%" in capsys.readouterr().err
