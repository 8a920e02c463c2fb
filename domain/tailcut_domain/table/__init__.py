"""The table around any ruleset: seats, clocks and the chain of records."""
