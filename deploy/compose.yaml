name: farkle-arena

x-arena: &arena
  build: ..
  init: true
  restart: unless-stopped
  depends_on:
    redis:
      condition: service_healthy
  env_file:
    - path: .env
      required: false
  volumes:
    # FARKLE_CA_BUNDLE names a file on the host. The containers see it at this path.
    - ${FARKLE_CA_BUNDLE:-/dev/null}:/etc/farkle/ca-bundle.pem:ro
  environment:
    FARKLE_REDIS_URL: redis://redis:6379/0
    FARKLE_ADMIN_TOKEN: ${FARKLE_ADMIN_TOKEN:?set it to a long random string}
    FARKLE_CA_BUNDLE: ${FARKLE_CA_BUNDLE:+/etc/farkle/ca-bundle.pem}
    # Each of these comes from your shell, or else from deploy/.env, or else is left unset.
    FARKLE_BOT_NETWORKS:
    FARKLE_REGISTRATION:
    FARKLE_ADVICE:
    FARKLE_LOG_LEVEL:
    FARKLE_TRUSTED_PROXIES:
    FARKLE_BOT_WAIT_SECONDS:
    FARKLE_KEEP_DAYS:
    FARKLE_MAX_BODY_BYTES:
    FARKLE_MAX_NESTING:
    FARKLE_MAX_NUMBER_DIGITS:
    FARKLE_MAX_NAME_LENGTH:
    FARKLE_MAX_BOTS_PER_OWNER:
    FARKLE_MAX_ENTRANTS:
    FARKLE_MAX_GAMES_PER_TOURNAMENT:
    FARKLE_MAX_TOURNAMENTS_PER_OWNER:
    FARKLE_MAX_STORAGE_PER_OWNER:
    FARKLE_MAX_MEMORY:
    FARKLE_MAX_WRITES_PER_OWNER:
    FARKLE_MAX_WRITES_PER_ADDRESS:
    FARKLE_LADDERS:
    FARKLE_MAX_LADDERS_PER_OWNER:
    FARKLE_MAX_LADDER_ENTRIES:
    FARKLE_MAX_LADDER_ENTRIES_PER_OWNER:

services:
  api:
    <<: *arena
    command: [serve, --host, 0.0.0.0]
    ports:
      - ${FARKLE_PUBLISH:-127.0.0.1:8000}:8000

  scheduler:
    <<: *arena
    command: [scheduler]
    healthcheck:
      disable: true

  worker:
    <<: *arena
    command: [worker]  # One container uses every core.
    healthcheck:
      disable: true

  redis:
    image: redis:8
    command: [
      redis-server, --appendonly, "yes", --appendfsync, everysec, --save, "",
      --maxmemory, "${FARKLE_MAX_MEMORY:-2GB}", --maxmemory-policy, noeviction,
    ]
    restart: unless-stopped
    volumes:
      - data:/data
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  data:
