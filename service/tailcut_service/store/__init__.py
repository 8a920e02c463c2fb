"""Durable storage on SQLite or PostgreSQL. Everything here blocks, except a Pulse."""
