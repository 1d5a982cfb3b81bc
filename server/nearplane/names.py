"""Names that people type: of users, projects, labels and tokens."""

import unicodedata
from typing import Annotated

from pydantic import AfterValidator, StringConstraints

MAX_NAME_LENGTH = 200


def _without_control_characters(name: str) -> str:
    if any(unicodedata.category(character) == "Cc" for character in name):
        raise ValueError("a name cannot hold line breaks or other control characters")
    return name


Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME_LENGTH),
    AfterValidator(_without_control_characters),
]


def name_key(name: str) -> str:
    """Equal for names that differ only in letter case or in how an accent is encoded."""
    return unicodedata.normalize("NFC", name.strip()).casefold()
