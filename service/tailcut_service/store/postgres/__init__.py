"""PostgreSQL, reached by any URL that libpq accepts."""
