"""Games in play: loading, deciding and appending, their past, their clocks and their bots."""
