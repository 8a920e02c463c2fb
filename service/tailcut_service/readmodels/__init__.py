"""Tables that are derived from the log, and can always be rebuilt from it."""
