"""What a server process is made of: time, threads and workers, quotas, health, logs and metrics."""
