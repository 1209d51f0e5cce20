# One gateway with its Postgres and Redis. docs/production.md says how to create the files in private/secrets.
name: tollgate

services:
  tollgate:
    build: {context: ../.., dockerfile: deploy/Dockerfile}
    image: tollgate
    restart: unless-stopped
    # The maximum duration of a paid call at the default settle_timeout, plus a margin.
    stop_grace_period: 780s
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    ports: ["127.0.0.1:8402:8402", "127.0.0.1:8403:8403"]
    # Mount the directory, so that a reload reads a file that an editor has replaced.
    volumes: ["./config:/etc/tollgate:ro"]
    networks: [default, stores]
    environment:
      TOLLGATE_REDIS_URL: redis://redis:6379
      TOLLGATE_DATABASE_URL_FILE: /run/secrets/database-url
      TOLLGATE_RPC_URL_FILE: /run/secrets/rpc-url
      TOLLGATE_RELAYER_KEYS_FILE: /run/secrets/relayer-keys
      TOLLGATE_TREASURY_KEY_FILE: /run/secrets/treasury-key
      TOLLGATE_ADMIN_TOKEN_FILE: /run/secrets/admin-token
    secrets: [database-url, rpc-url, relayer-keys, treasury-key, admin-token]
    healthcheck:
      # Not /readyz: proxies remove an unhealthy container, but prepaid calls still work while x402 payments are unavailable.
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8403/healthz"]
      interval: 10s
      start_period: 60s
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    networks: [stores]
    environment:
      POSTGRES_USER: tollgate
      POSTGRES_PASSWORD_FILE: /run/secrets/postgres-password
    secrets: [postgres-password]
    volumes: ["books:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, because at its first start the image accepts Unix socket connections while it is still initializing.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, tollgate]
      interval: 5s
      start_period: 60s

  redis:
    image: redis:7
    restart: unless-stopped
    # It holds only open challenges and rate counters, so it needs no disk.
    command: [redis-server, --save, "", --maxmemory, 512mb, --maxmemory-policy, noeviction]
    networks: [stores]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

networks:
  stores: {internal: true}

volumes:
  books: {}

secrets:
  database-url: {file: private/secrets/database-url}
  rpc-url: {file: private/secrets/rpc-url}
  relayer-keys: {file: private/secrets/relayer-keys}
  treasury-key: {file: private/secrets/treasury-key}
  admin-token: {file: private/secrets/admin-token}
  postgres-password: {file: private/secrets/postgres-password}
