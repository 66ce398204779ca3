"""The errors that users are meant to read."""


class FacerecError(Exception):
    """Something that the user can put right. The message names the file or value, and the remedy."""


class WrongTypeError(FacerecError, TypeError):
    """A Python call was given a keyword that it does not take, or a value of the wrong type."""


class PictureError(FacerecError):
    """One picture cannot be used; the others still can."""


def check_choice(option: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise FacerecError(f"{option} must be one of {', '.join(choices)}, not {value!r}")
