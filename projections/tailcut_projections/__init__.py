"""Events in, something to read out. Internal: no name here is a stable interface."""
