"""Tournaments: the aggregate, what may be done to it, and the parts that keep its games going."""
