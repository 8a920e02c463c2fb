"""Holding a server to its public log."""
