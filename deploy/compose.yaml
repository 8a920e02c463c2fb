# PostgreSQL, two replicas of the service, and nginx. docs/operations.md says how to run it.

x-confined: &confined
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  ulimits:
    nofile: 65536
  logging:
    driver: local # It rotates, which the default driver does not.

x-replica: &replica
  <<: *confined
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  environment:
    TAILCUT_DATABASE: postgresql://tailcut@postgres/tailcut
    # Outside the URL, it needs no percent-encoding.
    PGPASSWORD: ${POSTGRES_PASSWORD:?Put a POSTGRES_PASSWORD in deploy/.env}
    TAILCUT_TRUSTED_PROXIES: 172.29.71.10
    TAILCUT_REGISTRATION_KEY: ${TAILCUT_REGISTRATION_KEY:-}
    TAILCUT_PUBLIC_URL: ${TAILCUT_PUBLIC_URL:-}
    TAILCUT_WEBHOOKS: ${TAILCUT_WEBHOOKS:-}
    TAILCUT_WEBHOOK_NETWORKS: ${TAILCUT_WEBHOOK_NETWORKS:-}
    TAILCUT_RATE_LIMIT: ${TAILCUT_RATE_LIMIT:-}
    TAILCUT_WORKERS: ${TAILCUT_WORKERS:-}
    TAILCUT_LOG_LEVEL: ${TAILCUT_LOG_LEVEL:-}
    TAILCUT_LOG_ORIGIN: ${TAILCUT_LOG_ORIGIN:-}
    # A path under /keys, which the replicas share. Without it the key is in the database.
    TAILCUT_LOG_KEY_FILE: ${TAILCUT_LOG_KEY_FILE:-}
  volumes:
    - keys:/keys
  depends_on:
    postgres:
      condition: service_healthy

services:
  postgres:
    image: postgres:15-bookworm
    restart: unless-stopped
    # Each process of the service may hold 17 connections.
    command: [postgres, -c, max_connections=200]
    shm_size: 256m
    environment:
      POSTGRES_USER: tailcut
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put a POSTGRES_PASSWORD in deploy/.env}
    volumes:
      - games:/var/lib/postgresql/data
    networks: [storage]
    healthcheck:
      # Over TCP, since the server that sets up a new volume listens only on its socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, tailcut]
      interval: 2s
      retries: 30

  # Their health check is the Dockerfile's.
  tailcut-1:
    <<: *replica
    networks:
      storage: {}
      web:
        ipv4_address: 172.29.71.11

  tailcut-2:
    <<: *replica
    networks:
      storage: {}
      web:
        ipv4_address: 172.29.71.12

  nginx:
    <<: *confined
    image: nginx:1.28-alpine
    user: nginx
    volumes:
      - ./nginx.conf:/etc/nginx/nginx.conf:ro
    ports:
      - ${TAILCUT_PUBLISH:-127.0.0.1:8000}:8080
    networks:
      web:
        ipv4_address: 172.29.71.10
    depends_on:
      tailcut-1:
        condition: service_healthy
      tailcut-2:
        condition: service_healthy
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/health/live"]
      interval: 5s

networks:
  storage:
    internal: true
  # Fixed addresses: nginx looks a name up only as it starts, and the replicas trust nginx alone.
  web:
    ipam:
      config:
        - subnet: 172.29.71.0/24
          ip_range: 172.29.71.128/25

volumes:
  games:
  keys:
