"""How the command ends: messages on standard error, and a code that says what happened."""

import io
import logging
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum

import typer

from samea.errors import SameaError

# The library's advice, as it is followed on the command line.
WORDS = {
    "set keep_trials=True": "pass --keep-trials",
    "replace=True": "--replace",
    "noisy=True": "noisy = true",
}


class Code(IntEnum):
    """After a signal the code is 128 plus its number, as in a shell."""

    NO_ANSWER = 1
    BAD_INPUT = 2
    STOPPED = 3
    NOTHING_TO_ASK = 4


def leave(code: int, message: object = None) -> typer.Exit:
    if message is not None:
        typer.echo(f"samea: {_in_our_words(str(message))}", err=True)
    return typer.Exit(code)


@contextmanager
def explained() -> Iterator[None]:
    """Show the library's log, and turn faults in what the user gave into a message."""
    _use_utf8()
    logger = logging.getLogger("samea")
    handler = _Echo()
    logger.addHandler(handler)
    try:
        yield
    except (typer.Exit, BrokenPipeError):  # Typer ends quietly on the second, as after `| head`.
        raise
    except OSError as error:
        raise leave(Code.BAD_INPUT, f"{error.filename}: {error.strerror}" if error.filename else error) from None
    except (ValueError, ImportError, SameaError) as error:
        if isinstance(error, ImportError) and error.__cause__:
            traceback.print_exception(error.__cause__)
        raise leave(Code.BAD_INPUT, error) from None
    except Exception as error:  # Python's own code for this would be that of a run with no answer.
        traceback.print_exception(error)
        raise leave(Code.STOPPED) from None
    finally:
        logger.removeHandler(handler)


def _in_our_words(message: str) -> str:
    for python, ours in WORDS.items():
        message = message.replace(python, ours)
    return message


def _use_utf8() -> None:
    """On Windows a pipe is in the locale's encoding, which lacks most of what a name can hold."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


class _Echo(logging.Handler):
    """Writes above the progress bar. A program's failure needs no traceback: that would show only our own code."""

    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        from samea.evaluation.command.program import CommandFailed

        plain = record.exc_info and isinstance(record.exc_info[1], CommandFailed)
        tqdm.write(record.getMessage() if plain else self.format(record), file=sys.stderr)
