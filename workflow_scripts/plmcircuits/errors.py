"""The one error that users see, and how it reaches them."""

import difflib
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Something that the user can mend. The message names the file, the place and the cure."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or lists them all."""
    options = sorted(known)
    near = difflib.get_close_matches(word.lower(), options, n=1)
    return f"Did you mean '{near[0]}'?" if near else f"Choose from: {', '.join(options)}."


def warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)


@contextmanager
def exit_on_error() -> Iterator[None]:
    """End the process with one message and status 2 on bad input or a refusing file system."""
    try:
        yield
    except BrokenPipeError:
        sys.stdout = None  # the reader has left, as `head` does, so a final flush would fail too
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        raise SystemExit(2) from None
