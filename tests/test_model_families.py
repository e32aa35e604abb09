"""Each family's embedding equals its own library's, on tiny models with random weights."""

import numpy as np
import pytest
import torch
import transformers as tf
from PIL import Image
from safetensors.torch import load_file, save_file

import tiny_models
from semres import InputError, measure
from semres.models.encoders import embed
from semres.models.pretrained import load_encoder
from tiny_models import TEXT, VISION

TEXTS = ["the square", "Daniel was born in 1500. Who closest to the picture?", "a name"]
IMAGES = [
    Image.fromarray(pixels)
    for pixels in np.random.default_rng(0).integers(0, 256, (3, 56, 56, 3), dtype=np.uint8)
]
SIZE = {"height": 56, "width": 56}


def output(folder, inputs, pooling=None, layers=("output",)):
    encoder = load_encoder(str(folder), isinstance(inputs[0], str), "cpu")
    return embed(encoder, inputs, layers, pooling)["output"]


def saved(folder, *parts):
    for part in parts:
        part.save_pretrained(folder)
    return parts


def same(vectors, reference):
    return vectors == pytest.approx(reference.detach().numpy(), abs=1e-4)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("family", ["CLIP", "Siglip"])
def test_a_contrastive_model_gives_the_embeddings_that_it_compares(tmp_path, family):
    words = tiny_models.tokenizer()
    text = TEXT | {"vocab_size": len(words), "max_position_embeddings": 40, "eos_token_id": 1}
    config = getattr(tf, f"{family}Config")(text_config=text, vision_config=VISION)
    processor = getattr(tf, f"{family}ImageProcessor")(size=SIZE, crop_size=SIZE)
    model, *_ = saved(tmp_path, tf.AutoModel.from_config(config).eval(), words, processor)
    texts = [f"{text}<end>" for text in TEXTS]
    if family == "CLIP":
        tokens = words(texts, padding=True, return_tensors="pt")
    else:  # as its documentation asks: to the full length, with no mask
        ids = words(texts, padding="max_length", max_length=40, return_tensors="pt").input_ids
        tokens = {"input_ids": ids}
    pixels = processor(IMAGES, return_tensors="pt")

    by_library = model.get_text_features(**tokens).pooler_output
    assert same(output(tmp_path, texts, layers=["1", "output"]), by_library)
    assert same(output(tmp_path, texts[:1]), by_library[:1])
    assert same(output(tmp_path, IMAGES), model.get_image_features(**pixels).pooler_output)
    states = model.vision_model(**pixels).last_hidden_state
    assert same(output(tmp_path, IMAGES, pooling="mean"), states.mean(dim=1))


def test_a_clip_tower_that_was_saved_alone_keeps_its_projection(tmp_path):
    tower = tf.CLIPVisionModelWithProjection(tf.CLIPVisionConfig(**VISION, projection_dim=5))
    _, processor = saved(tmp_path, tower.eval(), tf.CLIPImageProcessor(size=SIZE, crop_size=SIZE))
    assert same(
        output(tmp_path, IMAGES), tower(**processor(IMAGES, return_tensors="pt")).image_embeds
    )


def test_vit_mae_sees_every_patch_in_its_place(tmp_path):
    model = tf.ViTMAEModel(tf.ViTMAEConfig(**VISION, mask_ratio=0.75)).eval()
    _, processor = saved(tmp_path, model, tf.ViTImageProcessor(size=SIZE))
    model.config.mask_ratio = 0.0
    shuffled = model(**processor(IMAGES, return_tensors="pt"))
    patches = shuffled.last_hidden_state[:, 1:].take_along_dim(shuffled.ids_restore[..., None], 1)
    tokens = torch.cat([shuffled.last_hidden_state[:, :1], patches], dim=1)
    assert same(output(tmp_path, IMAGES, pooling="flatten"), tokens.flatten(1))


def test_a_sentence_model_is_measured_through_its_own_modules(tmp_path):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Dense, Pooling, Transformer

    base = tiny_models.language_model(tmp_path / "base", "bert")
    model = SentenceTransformer(
        modules=[Transformer(base), Pooling(32, "cls"), Dense(32, 7)],
        prompts={"query": "Answer: "},
        default_prompt_name="query",
        device="cpu",
    )
    folder = str(tmp_path / "sentences")
    model.save(folder, create_model_card=False)
    assert output(folder, TEXTS) == pytest.approx(model.encode(TEXTS), abs=1e-5)
    assert output(folder, TEXTS, "mean") == pytest.approx(output(base, TEXTS, "mean"), abs=1e-5)

    texts = [f"born in {year}" for year in range(1500, 1512)]
    by_name = measure(texts=texts, model=folder, coordinates=np.arange(12), n=2)
    by_library = measure(embeddings=model.encode(texts), coordinates=np.arange(12), n=2)
    assert by_name.p_s == pytest.approx(by_library.p_s, abs=1e-4)


@pytest.mark.parametrize("renamed", ["", "encoder.layer.1.output"])
def test_a_checkpoint_whose_keys_do_not_match_is_refused(tmp_path, renamed):
    """It was saved with a language-model head, and so has no pooler. That alone does no harm."""
    folder = tiny_models.language_model(tmp_path, "bert")
    assert output(folder, TEXTS).shape == (3, 32)
    file = tmp_path / "model.safetensors"
    weights = {f"module.{k}" if renamed in k else k: v for k, v in load_file(file).items()}
    save_file(weights, file, {"format": "pt"})
    with pytest.raises(InputError, match=f"would stay random.*{renamed}"):
        output(folder, TEXTS)


def test_a_timm_folder_gives_what_timm_gives(tmp_path):
    import timm

    network = timm.create_model(f"local-dir:{tiny_models.resnet(tmp_path)}", True, num_classes=0)
    prepare = timm.data.create_transform(**timm.data.resolve_model_data_config(network))
    assert same(output(tmp_path, IMAGES), network.eval()(torch.stack([*map(prepare, IMAGES)])))
