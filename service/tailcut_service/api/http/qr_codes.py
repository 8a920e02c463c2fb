"""QR codes, as rows that a page can draw."""

from typing import Annotated

import segno
from msgspec import Meta

from tailcut_service.store.store import Store

QrText = Annotated[str, Meta(max_length=200, pattern="^[!-~]*$")]


def qr_rows(store: Store, text: str) -> list[str]:
    """Return a text's QR code, with 1 for dark. It is slow enough to be a worker's job."""
    return ["".join(map(str, row)) for row in segno.make_qr(text).matrix]
