name: farkle-arena

x-arena: &arena
  build: ..
  init: true
  restart: unless-stopped
  depends_on:
    redis:
      condition: service_healthy
  # Any other FARKLE_ setting goes in deploy/.env.
  env_file:
    - path: .env
      required: false
  environment:
    FARKLE_REDIS_URL: redis://redis:6379/0
    FARKLE_ADMIN_TOKEN: ${FARKLE_ADMIN_TOKEN:?set it to a long random string}

services:
  api:
    <<: *arena
    ports:
      - ${FARKLE_PUBLISH:-127.0.0.1:8000}:8000

  scheduler:
    <<: *arena
    command: [scheduler]
    healthcheck:
      disable: true

  worker:
    <<: *arena
    command: [worker, --processes, "16"]
    healthcheck:
      disable: true
    deploy:
      replicas: 2

  redis:
    image: redis:8
    command: [redis-server, --appendonly, "yes", --appendfsync, everysec, --save, "", --maxmemory-policy, noeviction]
    restart: unless-stopped
    volumes:
      - data:/data
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  data:
