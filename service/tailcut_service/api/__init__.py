"""HTTP: reading requests, writing replies, and describing both."""
