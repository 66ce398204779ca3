"""Made-up people, blended from the sample faces. They are for timing only."""

from pathlib import Path

import numpy as np
from PIL import Image

from facerec.arrays import Size
from facerec.geometry import Sampler, to_pixels

SAMPLES = Path(__file__).parent.parent / "sample_data"


def people(folder: Path, count: int, pictures: int, photos: bool = False, first: int = 0) -> str:
    """`pictures` JPEGs of `count` people: 92x112 grey crops, or 250x250 colour photos."""
    faces = np.stack([np.asarray(Image.open(path), np.float32) for path in sorted(SAMPLES.glob("[ts]*/*/*.pgm"))])
    backdrop = Image.open(SAMPLES / "photos/astronaut.jpg").crop((0, 262, 250, 512))
    for number in range(first, first + pictures):
        person, random = np.random.default_rng(number % count), np.random.default_rng([count, number])
        blend = np.tensordot([0.6, 0.25, 0.15], faces[person.integers(len(faces), size=3)], 1)
        shift, turn = random.normal(0, [[1.5], [0.025]], (2, 2)) @ [1, 1j]
        pose = np.array([[46 + 56j + shift, 92 * np.exp(turn)]])
        moved = Sampler(Image.fromarray(to_pixels(blend))).patches(pose, (92, 112))[0]
        image = Image.fromarray(to_pixels(moved * random.uniform(0.8, 1.2) + random.normal(0, 3, moved.shape)))
        if photos:
            face, image = image.resize((120, 146)), backdrop.copy()
            image.paste(face, (65, 45))
        path = folder / f"person{number % count}" / f"{number}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        image.save(path, quality=85)
    return str(folder)


def phone_photo(folder: Path, size: Size = (8000, 6000)) -> str:
    """One JPEG of five people, with the grain that makes real ones slow to decode."""
    folder.mkdir()
    pixels = np.asarray(Image.open(SAMPLES / "photos/scene.png").resize(size).convert("RGB"))
    grain = np.random.default_rng(0).integers(0, 12, (*size[::-1], 1), np.uint8)
    Image.fromarray(np.minimum(pixels, 243) + grain).save(folder / "phone.jpg", quality=92)
    return str(folder)
