"""The error for a misspelt name."""

from collections.abc import Iterable
from difflib import get_close_matches


def unknown(kind: str, name: str, known: Iterable[str]) -> ValueError:
    """An error saying that `name` is no known `kind`, with the nearest name and the full choice."""
    choices = list(known)
    nearest = get_close_matches(str(name).lower(), choices, n=1, cutoff=0.5)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return ValueError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(choices)}.")
