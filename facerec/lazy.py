"""Fields that are read or worked out only when they are needed."""

from collections.abc import Callable
from typing import Any, Self


class Lazy[T]:
    """A dataclass field that may be given as a function, which is then called when the field is first read."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type | None = None) -> T:
        if instance is None:
            raise AttributeError  # tells the dataclass that the field has no default
        if callable(stored := vars(instance)[self._name]):
            stored = vars(instance)[self._name] = stored()
        value: T = stored
        return value

    def __set__(self, instance: object, value: T | Callable[[], T]) -> None:
        vars(instance)[self._name] = value


class HasLazyFields:
    def changed(self, **changes: Any) -> Self:
        """Like `dataclasses.replace`, which would work out every field."""
        kept = {name: vars(self)[name] for name in vars(type(self))["__dataclass_fields__"]}
        return type(self)(**kept | changes)

    def __getstate__(self) -> dict[str, Any]:
        """Functions cannot be pickled, but their values can."""
        return {name: getattr(self, name) for name in list(vars(self))}
