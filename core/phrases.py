"""Small pieces of wording for messages."""

import re
from collections.abc import Container, Iterable
from itertools import chain, count

LONGEST_IN_FILE_NAME = 40


OPTION = r"--[a-z][\w-]*(?: (?:[A-Z=]+|yes|no|none|\w+=[\w=,]+)\b)?"
OPTION_ASIDES = re.compile(
    rf" \((?:--[a-z])[^()]*\)|,? or (?:give|with|as in) {OPTION}(?:,(?= unless))?|, or run `methylsift [^`]*`"
)


def without_options(message: str) -> str:
    """A message for a page, without its asides on the command line's options."""
    return OPTION_ASIDES.sub("", message)


def quoted(text: object) -> str:
    """Text in curly quotation marks, cut short if it has over 60 characters."""
    shown = str(text)
    return f"“{shown if len(shown) <= 60 else shown[:57] + '…'}”"


def listed(names: Iterable[object], at_most: int = 5) -> str:
    """Names quoted and joined, up to `at_most` of them: “a”, “b” and 3 more."""
    shown = [quoted(name) for name in names]
    if len(shown) > at_most:
        shown = [*shown[:at_most], f"{len(shown) - at_most:,} more"]
    return joined(shown)


def joined(parts: list[str]) -> str:
    """The parts as one phrase, as in “a, b and c”."""
    return f"{', '.join(parts[:-1])} and {parts[-1]}" if len(parts) > 1 else "".join(parts)


def counted(number: int, singular: str, plural: str = "") -> str:
    """A number with its noun, as in “1 site” or “2,000 sites”."""
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def rounded(number: float) -> str:
    """A number to three digits, but with all of those before the point, as in “0.123” and “1,826”."""
    return f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"


def how_many(number: int, noun: str, does: str, do: str) -> str:
    """To open a sentence: “No site reaches”, “1 site reaches” or “2 sites reach”."""
    return f"{counted(number, noun) if number else 'No ' + noun} {do if number > 1 else does}"


def numbered(name: str, taken: Container[str]) -> str:
    """The name, or if that is taken, “name (2)” and so on."""
    candidates = chain([name], (f"{name} ({number})" for number in count(2)))
    return next(each for each in candidates if each not in taken)


def file_name_of(name: str) -> str:
    """A name made safe for a file: its letters and digits, of any script, joined by underscores."""
    return "_".join(re.findall(r"[^\W_]+", name[:LONGEST_IN_FILE_NAME]))
