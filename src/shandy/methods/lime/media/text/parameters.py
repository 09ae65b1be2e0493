"""The keywords of LIME for texts."""

from dataclasses import dataclass
from typing import Any

from shandy.core.errors import InputTypeError, shorten
from shandy.core.parameters import parameter
from shandy.core.rules import Flag, Rule, Text
from shandy.methods.lime.media.explaining import MediaParameters


class Function(Rule):
    def _check(self, name: str, value: Any) -> Any:
        if not callable(value):
            raise InputTypeError(f"{name} must be a function, not {shorten(repr(value))}.")
        return value


@dataclass(frozen=True, kw_only=True, eq=False)
class TextParameters(MediaParameters):
    text: str | None = parameter(
        None, Text(none="as given"), "Text", "A text to explain instead of the one at index."
    )
    by_position: bool = parameter(
        False,
        Flag(),
        "By position",
        "Give each occurrence of a word its own weight. By default they are removed together.",
    )
    mask_token: str | None = parameter(
        None,
        Text(none="remove"),
        "Mask token",
        "What replaces a hidden word, such as '[MASK]'. By default the word is removed.",
    )
    tokenizer: Any = parameter(
        None,
        Function(none="words"),
        "Tokenizer",
        "A function from a text to its tokens or to their (start, end) pairs, or a Hugging Face "
        "fast tokenizer. By default the tokens are words and emoji.",
    )
