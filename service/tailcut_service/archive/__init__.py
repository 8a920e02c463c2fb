"""Packing ended games, and putting a damaged one right."""
