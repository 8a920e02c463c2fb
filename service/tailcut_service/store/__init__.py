"""Durable storage on SQLite or PostgreSQL. It all blocks, except a HeadReader and a Listener."""
