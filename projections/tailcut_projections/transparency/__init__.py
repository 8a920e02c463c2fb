"""Checking what a server has signed. docs/transparency.md specifies it."""
