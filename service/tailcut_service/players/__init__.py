"""Players while the service runs."""
