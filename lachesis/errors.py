"""The failures that are the user's to fix."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from pydantic import ValidationError


class InputError(ValueError):
    """A file, table or parameter cannot be used. The message is written for its owner to read."""


class ParamError(InputError):
    """Values that cannot be used, with what is wrong with each."""

    def __init__(self, problems: Mapping[str, str]) -> None:
        self.problems = dict(problems)
        super().__init__(" ".join(f"{key}: {problem}" for key, problem in problems.items()))

    @classmethod
    def explaining(cls, invalid: "ValidationError", *prefix: str) -> Self:
        return cls(
            {
                ".".join(map(str, [*prefix, *error["loc"][:1]])): (
                    error["msg"].removeprefix("Value error, ").rstrip(".") + "."
                )
                for error in invalid.errors()
            }
        )
