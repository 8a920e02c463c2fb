"""Reading exports from files, in whatever form people keep them. See docs/exports.md."""

from tailcut_service.files.cursor import Unreadable
from tailcut_service.files.exports import Found, read_exports

__all__ = ["Found", "Unreadable", "read_exports"]
