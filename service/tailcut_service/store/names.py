"""What a player may be called."""

import re
import unicodedata

LONGEST_NAME = 40

# Controls, line breaks and the marks that reorder the text around them are out. Joiners stay,
# since Persian and emoji need them, but a name cannot consist of blanks alone.
_BANNED = r"\u0000-\u001f\u007f-\u009f\u2028-\u202e\u2066-\u2069\ufeff\ufff9-\uffff"
_BLANK = r"\u0020\u00a0\u00ad\u1680\u2000-\u200f\u202f\u205f-\u2064\u3000\u3164"
NAME_PATTERN = f"^[{_BLANK}]*[^{_BANNED}{_BLANK}][^{_BANNED}]*$"


def is_name(text: str) -> bool:
    lone_surrogate = re.search(r"[\ud800-\udfff]", text)
    return (
        len(text) <= LONGEST_NAME and not lone_surrogate and bool(re.fullmatch(NAME_PATTERN, text))
    )


def fold_name(name: str | None) -> str | None:
    """What look-ups compare, so that letter case and composed forms do not matter."""
    return name and unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
