"""The SFace embedding (Zhong et al., 2021)."""

import numpy as np

from facerec.arrays import Array, unit_rows
from facerec.networks.published import NetworkFile

SIZE = 112, 112
# Where the network expects the landmarks. Its makers count from pixel centres, hence the half pixel.
LANDMARKS = np.array(
    [38.2946 + 51.6963j, 73.5318 + 51.5014j, 56.0252 + 71.7366j, 41.5493 + 92.3655j, 70.7299 + 92.2041j]
) + (0.5 + 0.5j)


def sface(faces: Array, network: NetworkFile) -> Array:
    """Aligned RGB faces (n, 112, 112, 3) -> unit vectors (n, 128)."""
    from facerec.networks import runtime

    (embeddings,) = runtime.run(network, faces).values()
    return unit_rows(embeddings)
