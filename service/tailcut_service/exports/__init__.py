"""Whole games out of a database and into one. Everything here blocks."""
