# `make up` writes the secrets to .env and starts all this. docs/deployment.md explains it.
name: gatelearn

x-confined: &confined
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local # it rotates

x-addresses: &addresses
  GATELEARN_URL: postgresql://gatelearn:${GATELEARN_POSTGRES_PASSWORD:?run make up}@postgres:5432/gatelearn
  GATELEARN_BROKER: redis://:${GATELEARN_REDIS_PASSWORD:?run make up}@redis:6379/0

x-gatelearn: &gatelearn
  <<: *confined
  build:
    context: .
    args:
      PLUGINS: ${GATELEARN_PLUGINS:-}
  init: true
  environment: *addresses
  env_file:
    - path: gatelearn.env # limits, log format and other GATELEARN_* settings
      required: false
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

x-often: &often
  interval: 5s
  timeout: 10s
  retries: 12

services:
  postgres:
    <<: *confined
    image: postgres:17
    user: postgres
    shm_size: 256m
    environment:
      POSTGRES_USER: gatelearn
      POSTGRES_DB: gatelearn
      POSTGRES_PASSWORD: ${GATELEARN_POSTGRES_PASSWORD:?run make up}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      <<: *often
      # Over TCP: while it sets itself up, it answers on its socket and then restarts.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, gatelearn]

  redis:
    <<: *confined
    image: redis:7
    user: redis
    command: [redis-server, --requirepass, "${GATELEARN_REDIS_PASSWORD:?run make up}"]
    environment:
      REDISCLI_AUTH: ${GATELEARN_REDIS_PASSWORD:?run make up}
    volumes:
      - redis:/data
    healthcheck:
      <<: *often
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]

  migrate:
    <<: *gatelearn
    command: [gatelearn, db, upgrade]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  worker:
    <<: *gatelearn
    command: [gatelearn, worker, --concurrency, "${GATELEARN_WORKER_PROCESSES:-2}"]
    deploy:
      replicas: ${GATELEARN_WORKERS:-1}

  api:
    <<: *gatelearn
    command: [gatelearn, serve, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *addresses
      GATELEARN_TOKEN: ${GATELEARN_TOKEN:?run make up}
    ports:
      - 127.0.0.1:${GATELEARN_PORT:-8000}:8000
    healthcheck:
      <<: *often
      test:
        - CMD
        - python
        - -c
        - import httpx; httpx.get("http://127.0.0.1:8000/readyz", trust_env=False).raise_for_status()

volumes:
  postgres:
  redis:
