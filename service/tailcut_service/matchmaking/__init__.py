"""Bringing players together. The tables' ids are derived, so the log settles every race."""
