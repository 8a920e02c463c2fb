"""A game in words, as one viewer could tell it."""
