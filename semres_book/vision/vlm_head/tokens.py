"""What a frozen vision transformer makes of the places of a scene's probe and options."""

from collections.abc import Sequence
from math import isqrt

import numpy as np
import torch
from PIL import Image
from torch.nn.functional import grid_sample
from tqdm import tqdm

from semres.checks import Floats
from semres.errors import InputError
from semres.models.encoders import OUTPUT
from semres.models.pretrained import load_encoder
from semres.models.vision import Standardise
from semres_book.vision.scenes import Scene


class TokenReader:
    """Reads the encoder's last layer at given places, between its patches where need be."""

    def __init__(self, name: str, size: int, device: str) -> None:
        self.name, self.size = name, size
        self.encoder = load_encoder(name, texts=False, device=device)
        self.scaling = Standardise(*self.encoder.pixel_scale)
        self._latest: tuple[bytes, torch.Tensor] | None = None

    def __call__(self, scenes: Sequence[Scene]) -> list[Floats]:
        """For each scene, the probe's token and then each option's, as rows."""
        tokens = []
        for scene in tqdm(scenes, "images", leave=False, delay=20):
            images = scene.images()
            options = self._at(self._map_of_options(images[0]), scene.option_places)
            beside = self._map(images[1]) if len(images) > 1 else self._map_of_options(images[0])
            tokens.append(np.vstack([self._at(beside, scene.probe_place[None]), options]))
        return tokens

    def _map_of_options(self, image: Image.Image) -> torch.Tensor:
        """`_map`, kept for the next question, which is often about the same image."""
        pixels = image.tobytes()
        if self._latest is None or self._latest[0] != pixels:
            self._latest = pixels, self._map(image)
        return self._latest[1]

    def _map(self, image: Image.Image) -> torch.Tensor:
        """The patch tokens of the whole image, uncropped, as (1, features, rows, columns)."""
        small = np.array(image.resize((self.size, self.size), Image.Resampling.LANCZOS))
        with torch.no_grad():
            layers, _ = self.encoder.forward(
                self.scaling(torch.tensor(small).permute(2, 0, 1)[None])
            )
        tokens = layers[OUTPUT].cpu()
        if tokens.ndim != 3:
            raise InputError(f"{self.name} gives no patch tokens. Name a vision transformer.")
        side = isqrt(tokens.shape[1])  # any class and register tokens come first
        return tokens[:, -(side**2) :].mT.unflatten(2, (side, side))

    @staticmethod
    def _at(tokens: torch.Tensor, places: Floats) -> Floats:
        grid = torch.tensor(2 * places - 1, dtype=tokens.dtype)[None, None]
        return grid_sample(tokens, grid, padding_mode="border", align_corners=False)[
            0, :, 0
        ].T.numpy()
