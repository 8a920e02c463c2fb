"""Bots playing each other with no server: simulations, and the demo."""
