"""How a model learns and decides."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any, Self

from facerec.errors import FacerecError, check_choice
from facerec.features.methods import AUTO, BUILT_IN, FOR_FACES, METHODS, Method
from facerec.recognition import neighbors

METRICS = (*neighbors.METRICS, "mahalanobis")
MAX_K, MAX_VIEWS = 1000, 32

_NUMBERS = {"components": int, "k": int, "skip_components": int, "views": int, "variance": float, "false_accept": float}


@dataclass(frozen=True)
class Settings:
    method: str
    components: int | None = None
    variance: float | None = None
    k: int = 1
    metric: str = ""  # empty: the method's own
    false_accept: float = 0.01
    skip_components: int = 0
    views: int = 1

    def __post_init__(self) -> None:
        check_choice("--method", self.method, tuple(METHODS))
        object.__setattr__(self, "metric", self.metric or self.traits.metric)
        check_choice("--metric", self.metric, METRICS)
        if self.components is not None and self.variance is not None:
            raise FacerecError("give --components or --variance, not both")
        if self.components is not None and (not isinstance(self.components, Integral) or self.components < 1):
            raise FacerecError(f"--components must be a whole number from 1 up, not {self.components}")
        if self.variance is not None and not 0 < self.variance <= 1:
            raise FacerecError(f"--variance must be above 0 and at most 1, not {self.variance}")
        if not isinstance(self.k, Integral) or not 1 <= self.k <= MAX_K:
            raise FacerecError(f"-k must be a whole number from 1 to {MAX_K}, not {self.k}")
        check_rate(self.false_accept)
        self._check_subspaces()
        for name, kind in _NUMBERS.items():
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, kind(value))  # numpy's numbers cannot be saved as JSON

    def _check_subspaces(self) -> None:
        if not isinstance(self.skip_components, Integral) or self.skip_components < 0:
            raise FacerecError(f"--skip-components must be a whole number from 0 up, not {self.skip_components}")
        if not isinstance(self.views, Integral) or not 1 <= self.views <= MAX_VIEWS:
            raise FacerecError(f"--views must be a whole number from 1 to {MAX_VIEWS}, not {self.views}")
        if self.views > 1 and self.traits.features:
            raise FacerecError(f"--views is for --method eigenfaces and fisherfaces, and not {self.method}")
        asked = {"--skip-components": self.skip_components, "--metric mahalanobis": self.metric == "mahalanobis"}
        for option in filter(asked.get, asked):
            if not self.traits.components:
                raise FacerecError(
                    f"{option} needs a method with a PCA, such as --method eigenfaces, and not {self.method}"
                )
            if self.views > 1:
                raise FacerecError(f"{option} cannot go with --views, since each view has components of its own")

    @classmethod
    def of(cls, method: str, options: Mapping[str, Any]) -> Self:
        """From keyword arguments. One that is absent or None has its default. `auto` is taken to be for faces."""
        method = FOR_FACES if method == AUTO else method
        return cls(method, **{f.name: options[f.name] for f in fields(cls)[1:] if options.get(f.name) is not None})

    @property
    def traits(self) -> Method:
        return METHODS[self.method]

    @property
    def own_basis(self) -> bool:
        """Whether the PCA in which faces are compared, if any, is another than the face space."""
        return bool(self.traits.features) or self.views > 1

    @property
    def distance(self) -> str:
        """That between the vectors which are compared. Mahalanobis's is Euclid's, once the space has scaled them."""
        return "euclidean" if self.metric == "mahalanobis" else self.metric


def methods_for(options: Mapping[str, Any]) -> list[str]:
    """The built-in methods that these options can apply to."""
    pixels, pca = (
        (options.get("views") or 1) > 1,
        options.get("skip_components") or options.get("metric") == "mahalanobis",
    )
    return [
        name for name in BUILT_IN if not (pixels and METHODS[name].features) and (METHODS[name].components or not pca)
    ]


def check_rate(rate: float) -> None:
    if not 0 < rate <= 1:
        raise FacerecError(f"--false-accept must be above 0 and at most 1, not {rate}")
