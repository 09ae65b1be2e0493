"""Fitting users' names into figures, so that they can still be told apart."""

import re


def without_middle(text: str, limit: int) -> str:
    """Names that begin alike differ at their ends, and a label ends in its value."""
    head = (limit - 1) // 3
    return text if len(text) <= limit else f"{text[:head]}…{text[head + 1 - limit :]}"


def two_lines(text: str, width: int) -> list[str]:
    """One line, or two of about the same length that break between words where they can."""
    if len(text) <= width:
        return [text]
    text = without_middle(text, 2 * width)
    breaks = [each.end() for each in re.finditer(r"[ _/-]", text)]
    fitting = [at for at in breaks if max(at, len(text) - at) <= width]
    cut = min(fitting, key=lambda at: abs(2 * at - len(text)), default=len(text) // 2)
    return [text[:cut].rstrip(), text[cut:]]
