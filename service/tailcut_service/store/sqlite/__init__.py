"""SQLite: one file, synced before each commit returns."""
