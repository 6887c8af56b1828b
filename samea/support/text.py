"""Text that people and programs write: the files that hold it, and the numbers in it."""

import re
import unicodedata
from pathlib import Path

DECIMAL = r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[ed][+-]?\d+)?"
NUMBER = re.compile(rf"{DECIMAL}|[+-]?(?:nan|inf|infinity)", re.IGNORECASE)
# Fortran drops the letter to make room for an exponent of three digits: 0.15-100.
BARE_EXPONENT = re.compile(r"(?<=\d)(?=[+-]\d{3}$)")


def read_text(path: Path) -> str:
    """A file that a user saved, with its line ends made plain."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text: save it again as UTF-8") from None


def parse_number(text: str) -> float | None:
    """The number that the whole of `text` spells, in C's notation or Fortran's, or else None."""
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    if "." in text:
        text = BARE_EXPONENT.sub("e", text)
    return float(text.lower().replace("d", "e")) if NUMBER.fullmatch(text) else None


def fold(name: str) -> str:
    """A name without the differences that a reader overlooks."""
    return unicodedata.normalize("NFKC", name).strip().casefold()
