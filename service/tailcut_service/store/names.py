"""What a player may be called."""

import re
import unicodedata

import regex

LONGEST_NAME = 40

# Controls, line breaks and the marks that reorder the text around them are out. Joiners stay,
# since Persian and emoji need them, but a name cannot consist of blanks alone.
_BANNED = r"\u0000-\u001f\u007f-\u009f\u2028-\u202e\u2066-\u2069\ufeff\ufff9-\uffff"
_BLANK = r"\u0020\u00a0\u00ad\u1680\u2000-\u200f\u202f\u205f-\u2064\u3000\u3164"
NAME_PATTERN = f"^[{_BLANK}]*[^{_BANNED}{_BLANK}][^{_BANNED}]*$"


_LONGEST_KEY = 80
# Unicode counts the fillers as ignorable, and the last two as symbols, but all are drawn as gaps.
_gaps = regex.compile(r"[\p{White_Space}\u115f\u1160\u3164\uffa0\u2800\U0001d159]+")
_unseen = regex.compile(r"\p{Default_Ignorable_Code_Point}")
_stands_alone = regex.compile(r"[^\p{Mark}\p{Format} ]").search
_clusters = regex.compile(r"\X").findall


def is_name(text: str, longest: int = LONGEST_NAME) -> bool:
    """Return whether a text can be stored and shown as a name."""
    lone_surrogate = re.search(r"[\ud800-\udfff]", text)
    return len(text) <= longest and not lone_surrogate and bool(re.fullmatch(NAME_PATTERN, text))


def trimmed(name: str) -> str:
    """Return a name without what is invisible at its ends. An emoji keeps its joiners."""
    clusters = _clusters(name)
    seen = [index for index, it in enumerate(clusters) if _stands_alone(_visible(it))]
    return "".join(clusters[seen[0] : seen[-1] + 1]) if seen else ""


def name_key(name: str) -> str:
    """Return the key for looking a name up, which ignores case and whatever is not seen."""
    folded = (
        unicodedata.normalize("NFKC", _visible(name)).casefold().replace("i\u0307", "i")
    )  # From İ.
    return " ".join(unicodedata.normalize("NFKC", folded).split())[:_LONGEST_KEY]


def _visible(text: str) -> str:
    return _unseen.sub("", _gaps.sub(" ", text))
