"""How a model learns and decides."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any, Self

from facerec.errors import FacerecError, check_choice
from facerec.features.methods import AUTO, FOR_FACES, METHODS, Method
from facerec.recognition.neighbors import METRICS

MAX_K = 1000


@dataclass(frozen=True)
class Settings:
    method: str
    components: int | None = None
    variance: float | None = None
    k: int = 1
    metric: str = ""  # empty: the method's own
    false_accept: float = 0.01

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
        for name, kind in {"components": int, "k": int, "variance": float, "false_accept": float}.items():
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, kind(value))  # numpy's numbers cannot be saved as JSON

    @classmethod
    def of(cls, method: str, options: Mapping[str, Any]) -> Self:
        """From keyword arguments. One that is absent or None has its default. `auto` is taken to be for faces."""
        method = FOR_FACES if method == AUTO else method
        return cls(method, **{f.name: options[f.name] for f in fields(cls)[1:] if options.get(f.name) is not None})

    @property
    def traits(self) -> Method:
        return METHODS[self.method]


def check_rate(rate: float) -> None:
    if not 0 < rate <= 1:
        raise FacerecError(f"--false-accept must be above 0 and at most 1, not {rate}")
