"""The SFace embedding (Zhong et al., 2021)."""

from facerec.arrays import Array, unit_rows
from facerec.features.base import Context, Frame

# Its makers count from pixel centres, hence the half pixel.
_LANDMARKS = 38.2946 + 51.6963j, 73.5318 + 51.5014j, 56.0252 + 71.7366j, 41.5493 + 92.3655j, 70.7299 + 92.2041j
FRAME = Frame((112, 112), tuple(point + (0.5 + 0.5j) for point in _LANDMARKS))
WIDTH = 128


def sface(faces: Array, context: Context) -> Array:
    """Aligned RGB faces (n, 112, 112, 3) -> unit vectors (n, WIDTH)."""
    from facerec.networks import runtime

    assert context.network
    (embeddings,) = runtime.run(context.network, faces).values()
    return unit_rows(embeddings)
