"""A tournament as it is read: its standings, its history, and the check of its draw."""
