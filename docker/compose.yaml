# docker compose -f docker/compose.yaml up -d --build, once docker/.env is filled in.
name: lachesis

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-lachesis: &lachesis
  <<: *confined
  build: { context: .., dockerfile: docker/Dockerfile }
  init: true
  env_file: .env
  environment:
    DATABASE_URL: postgis://lachesis:${POSTGRES_PASSWORD:?Set it in docker/.env}@database:5432/lachesis
    REDIS_URL: redis://:${REDIS_PASSWORD:?Set it in docker/.env}@broker:6379/0
    LACHESIS_SECRET_KEY: ${LACHESIS_SECRET_KEY:?Set it in docker/.env}
  volumes: ["home:/data"]
  depends_on:
    broker: { condition: service_healthy }
    migrate: { condition: service_completed_successfully }

x-pace: &pace
  interval: 60s
  timeout: 30s
  start_period: 120s
  start_interval: 5s

services:
  database:
    <<: *confined
    image: postgis/postgis:18-3.6
    user: postgres
    shm_size: 1gb
    command:
      - postgres
      - --shared_buffers=1GB
      - --max_connections=200
      - --max_wal_size=4GB
      - --default_toast_compression=lz4
      - --jit=off
      - --log_min_error_statement=panic # statements hold positions
    environment:
      POSTGRES_USER: lachesis
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in docker/.env}
    volumes: ["database:/var/lib/postgresql"]
    healthcheck:
      <<: *pace
      # Over TCP, since the server that sets the database up listens only on a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=lachesis]

  broker:
    <<: *confined
    image: redis:8
    user: redis
    # Nothing is saved: a job's truth is its row.
    command: [sh, -c, 'exec redis-server --save "" --requirepass "$$REDISCLI_AUTH"']
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?Set it in docker/.env}
    healthcheck:
      <<: *pace
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]

  migrate:
    <<: *lachesis
    command: [lachesis, migrate]
    restart: "no"
    depends_on:
      database: { condition: service_healthy }

  web:
    <<: *lachesis
    command: [lachesis, serve, web, --host, 0.0.0.0]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      <<: *pace
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]

  worker:
    <<: *lachesis
    command: [lachesis, serve, worker]
    healthcheck:
      <<: *pace
      test: [CMD-SHELL, 'celery --app=lachesis_web.celery:app inspect ping --destination "worker@$$(hostname)"']

  trainer:
    <<: *lachesis
    command: [lachesis, serve, trainer]
    healthcheck:
      <<: *pace
      test: [CMD-SHELL, 'celery --app=lachesis_web.celery:app inspect ping --destination "trainer@$$(hostname)"']

  scheduler:
    <<: *lachesis
    command: [lachesis, serve, scheduler]
    healthcheck:
      <<: *pace
      test: [CMD-SHELL, find /data/run/scheduler.pulse -mmin -2 | grep -q .]

  watcher:
    <<: *lachesis
    command: [lachesis, serve, watcher]
    healthcheck:
      <<: *pace
      test: [CMD-SHELL, find /data/run/watcher.pulse -mmin -2 | grep -q .]

volumes:
  database:
  home:
