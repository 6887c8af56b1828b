r"""A user's regular expression, made to take a number whole or not at all.

Taken literally, `drag = ([\d.]+)` reads 12 out of 12,345.67, and passes over a last `drag = None` to an earlier
iteration. So the pattern only shows where to look: the number there is read by its own grammar, and the label without a
number counts as a match too.
"""

import re
from contextlib import suppress

from samea.evaluation.command.logs import CONTEXT

MINUS = "-\N{MINUS SIGN}"
SIGN = rf"(?:(?<![\w-])[{MINUS}+])?"
# Fortran drops the exponent's letter to make room for three digits: 0.15-100.
UNSIGNED = re.compile(
    rf"(?:\d+\.\d*|(?<![\w.])\.\d+)(?:[eEdD][{MINUS}+]?\d+|[-+]\d{{3}}(?![\d.]))?|\d+(?:[eEdD][{MINUS}+]?\d+)?"
)
# What a group that was written for plain digits has to match as well.
NOT_FINITE = r"(?i:[+-]?\b(?:nan|inf|infinity)\b)|\*{3,}"
MISSING = r"(?i:\b(?:none|null|nil|n/?a|undefined|missing)\b)"
EXPONENT_ONLY = r"\d+[eEdD][-+]?\d+"
ENDING = r"(?:[\d.,]|[eEdD][-+]?\d|[-+]\d{3}|#\w{3,4}){0,30}?[^\W\d_]{0,3}?"
# Neighbours that change a number's meaning, as in 12,345, 1.5k, 1.#INF, 1/3 and 1.5 x 10^3. NUL is from UTF-16.
JOINERS = ".,'_/:^*+\\-\N{RIGHT SINGLE QUOTATION MARK}\N{NO-BREAK SPACE}\N{THIN SPACE}\N{NARROW NO-BREAK SPACE}"
TIMES = "x*\N{MULTIPLICATION SIGN}\N{MIDDLE DOT}"
JOINED_AFTER = re.compile(rf"[{JOINERS}][-+]?\d|[\w#\0]|-(?![\w-])| ?[{TIMES}] ?10| [eE][-+]\d")
JOINED_BEFORE = re.compile(rf"(?:\d[{JOINERS}]|[\w\0\N{{EN DASH}}]|[=:] *[{MINUS}] +)\Z")
SPACED_THOUSANDS = re.compile(r"\d{1,3} \d{3}(?!\d)")
# After a label with no equals sign or colon, a sentence is a remark, where one word stands in for the number.
FAILURE = re.compile(rf"{MISSING}|(?i:fail|error|diverg|not |no )")

OPENING = re.compile(r"\((?:\?P<\w+>)?")
GLOBAL_FLAGS = re.compile(r"\A(?:\(\?[a-zA-Z]+\))+")
NOT_LITERAL = re.compile(r"\\[A-Za-z]|\[(?:\\.|[^\]])*\]|\{[\d,]*\}|\(\?[a-zA-Z]*:?|(?<!\\)[.*+?^$|()]")
SPANS_LINES = re.compile(r"(?<!\[\^)\\n|\n|\\s\\S")


class Pattern:
    """`regex` finds the places, and `number` gives what stands at one."""

    def __init__(self, pattern: str) -> None:
        self._flags = re.compile(pattern, re.MULTILINE).flags
        self._before, group, self._after = self._split(GLOBAL_FLAGS.sub("", pattern))
        self._has_commas = "," in re.sub(r"\{[\d,]*\}", "", pattern)
        words = f"{NOT_FINITE}|{MISSING}" if self._before or self._after else NOT_FINITE
        widened = f"{self._before}({words}|{SIGN}(?:{group}|{EXPONENT_ONLY}){ENDING})"
        label = self._label()
        self._start = re.compile(widened, self._flags) if label else None
        self.regex = re.compile(widened + self._after + (f"|{label}" if label else ""), self._flags)

    def counts(self, match: re.Match[str]) -> bool:
        """Whether the number was to stand here. Stars alone are a banner, not Fortran's overflow."""
        if match[1] is not None:
            return set(match[0].strip()) != {"*"}
        if self._start is None:
            return False
        start = self._start.match(match.string, match.start())
        if start and UNSIGNED.fullmatch(start[1].lstrip(f"{MINUS}+")) and "\n" not in start[0]:
            return False  # The rest of the pattern leaves this number out on purpose.
        rest = _rest_of_line(match.string, match.end())
        if match[0].rstrip().endswith(("=", ":")) or rest.lstrip().startswith(("=", ":")):
            return True
        if match[0][-1:].isalnum() and re.match(r"\w", rest):
            return False  # The label is only the start of another word.
        return len(rest.split()) <= 1 or bool(FAILURE.search(rest))

    def number(self, match: re.Match[str]) -> str:
        """The whole text of the number, or a ValueError that completes "the match ..."."""
        if match[1] is None:
            raise ValueError(f"has no number that the pattern takes: {_line(match.string, match.start())!r}")
        span = _whole_span(match)
        if span is None:
            return match[1]
        start, end = span
        text = match.string
        if self._is_joined(text, start, end):
            raise ValueError(
                f"is only part of a number in {_line(text, start)!r}. If what touches it is a separator or a unit, "
                "write that in the pattern, outside the brackets"
            )
        if self._is_on_a_later_line(match, start) and _rest_of_line(text, end).strip():
            raise ValueError(
                f"has no number after {_line(text, match.start())!r}. If it does start a later line, "
                r"write \n in the pattern"
            )
        return text[start:end]

    def _is_joined(self, text: str, start: int, end: int) -> bool:
        before = JOINED_BEFORE.search(text, max(0, start - 10), start)
        after = JOINED_AFTER.match(text, end)
        if before and text[start] not in MINUS and not self._spells(self._before, before[0][-1]):
            return True
        if after and not self._spells(self._after, after[0].strip(" ")[0]):
            follows_exponent = after[0][0] == "-" and re.search("[eEdD]", text[start:end])
            return not follows_exponent  # Fortran's columns touch where the next is negative.
        digits = start + (text[start] in f"{MINUS}+")
        return not self._after and text[digits:end].isdigit() and bool(SPACED_THOUSANDS.match(text, digits))

    def _spells(self, part: str, character: str) -> bool:
        if character == ",":
            return self._has_commas
        return character.casefold() in NOT_LITERAL.sub("", part).casefold()

    def _is_on_a_later_line(self, match: re.Match[str], start: int) -> bool:
        r"""Whether a \s, which was meant for the spaces after the label, has run over the end of its line."""
        lead = match.string[match.start() : start]
        label = lead.rstrip()
        is_meant = self._flags & re.DOTALL or SPANS_LINES.search(self._before)
        return bool(label) and "\n" in lead[len(label) :] and not is_meant

    def _label(self) -> str:
        """What stands before the group, if it has a word and is a pattern by itself."""
        if not any(map(str.isalpha, NOT_LITERAL.sub("", self._before))):
            return ""
        return self._before if self._groups(self._before) == 0 else ""

    def _split(self, pattern: str) -> tuple[str, str, str]:
        """The parts before, in and after the group. Its bracket is the one without which the pattern has no group."""
        for bracket in OPENING.finditer(pattern):
            before = pattern[: bracket.start()]
            rest = pattern[bracket.end() :]
            if self._groups(f"{before}(?:{rest}") == 0:
                ends = (end for end, mark in enumerate(rest) if mark == ")" and self._groups(rest[:end]) == 0)
                end = next(ends)
                return before, rest[:end], rest[end + 1 :]
        raise ValueError("the pattern may not refer back to its group")

    def _groups(self, pattern: str) -> int | None:
        with suppress(re.error):
            return re.compile(pattern, self._flags).groups
        return None


def _whole_span(match: re.Match[str]) -> tuple[int, int] | None:
    """The span of the one number that covers all that the group took, with its sign."""
    text = match.string
    taken = match[1].strip()
    first = match.start(1) + match[1].index(taken)
    last = first + len(taken)
    digits = last - len(taken.lstrip(f"{MINUS}+"))
    for number in UNSIGNED.finditer(text, max(0, first - CONTEXT), last + CONTEXT):
        if number.start() <= digits < last <= number.end():
            start = number.start()
            is_signed = start > 0 and re.compile(SIGN).match(text, start - 1).end() == start  # type: ignore[union-attr]
            return min(first, start - is_signed), number.end()
    return None


def _rest_of_line(text: str, position: int) -> str:
    return text[position : position + CONTEXT].partition("\n")[0]


def _line(text: str, position: int) -> str:
    """The line at a position, cut to a length that suits a message."""
    head = text[max(0, position - 40) : position].rpartition("\n")[2]
    return (head + _rest_of_line(text, position)[:60]).strip()
