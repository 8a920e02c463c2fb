"""Posting players' notices to the addresses that they have given."""
