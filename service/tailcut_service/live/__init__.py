"""What runs on the event loop: caches, the write path, clocks, and clients who are waiting."""
