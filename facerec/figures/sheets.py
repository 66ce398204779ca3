"""Grids of captioned faces: eigenfaces, reconstruction strips and contact sheets."""

import numpy as np
from PIL import Image, ImageDraw

from facerec.arrays import Array
from facerec.figures.text import font
from facerec.geometry import to_pixels
from facerec.recognition.pca import Subspace

GAP, CAPTION, NARROWEST = 4, 18, 80
EIGENFACES_SHOWN = 23


def grey_image(values: Array | None) -> Image.Image:
    """From grey values that run from 0 to 1."""
    return Image.fromarray(to_pixels(np.asarray(values) * 255))


def sheet(tiles: list[tuple[Image.Image, str]], columns: int) -> Image.Image:
    """Tiles of one size, each above its caption. Small ones are enlarged so that the captions fit."""
    zoom = -(-NARROWEST // tiles[0][0].width)
    width, height = (length * zoom for length in tiles[0][0].size)
    columns, rows = min(columns, len(tiles)), -(-len(tiles) // columns)
    image = Image.new("RGB", (GAP + columns * (width + GAP), GAP + rows * (height + CAPTION + GAP)), "white")
    draw = ImageDraw.Draw(image)
    for index, (tile, caption) in enumerate(tiles):
        left, top = GAP + index % columns * (width + GAP), GAP + index // columns * (height + CAPTION + GAP)
        image.paste(tile.resize((width, height), Image.Resampling.NEAREST), (left, top))
        draw.text((left + width / 2, top + height + CAPTION / 2 + 1), caption, "black", font(12), anchor="mm")
    return image


def eigenface_sheet(space: Subspace, shape: tuple[int, ...]) -> Image.Image:
    """The mean, then the first eigenfaces with their shares of the variance. Mid-grey is zero."""
    tiles = [(grey_image(space.mean.reshape(shape)), "mean")]
    for number, (axis, eigenvalue) in enumerate(zip(space.axes[:EIGENFACES_SHOWN], space.eigenvalues, strict=False), 1):
        shade = 0.5 + axis.reshape(shape) / (2 * np.abs(axis).max())
        tiles.append((grey_image(shade), f"{number}: {eigenvalue / space.total_variance:.1%}"))
    return sheet(tiles, 8)
