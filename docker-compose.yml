# From nothing to a running service and its first key:
#   docker compose up --detach --wait
#   docker compose exec -T api graphlabel keys create --role write admin
# docs/deploy.md has the rest.

x-environment: &environment
  GRAPHLABEL_DATABASE_URL: postgresql+psycopg://graphlabel:${POSTGRES_PASSWORD:-graphlabel}@postgres:5432/graphlabel
  GRAPHLABEL_BROKER_URL: redis://redis:6379/0
  GRAPHLABEL_DATA_DIR: /data
  GRAPHLABEL_TEXT_ENCODER: ${GRAPHLABEL_TEXT_ENCODER:-}
  GRAPHLABEL_TEXT_ENCODERS: ${GRAPHLABEL_TEXT_ENCODERS:-}
  GRAPHLABEL_WEBHOOK_HOSTS: ${GRAPHLABEL_WEBHOOK_HOSTS:-}

x-graphlabel: &graphlabel
  build: .
  init: true
  environment: *environment
  volumes:
    - files:/data

x-long-running: &long-running
  <<: *graphlabel
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

x-health-timing: &health-timing
  interval: 10s
  timeout: 10s
  retries: 3
  start_period: 60s

services:
  postgres:
    image: postgres:17-bookworm
    restart: unless-stopped
    shm_size: 256m
    environment:
      POSTGRES_USER: graphlabel
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-graphlabel}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      <<: *health-timing
      # Over TCP, because the image's set-up server answers on the socket before the real one is up.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, graphlabel]

  # Redis carries only wake-ups, so it keeps nothing on disk.
  redis:
    image: redis:7.4-bookworm
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      <<: *health-timing
      test: [CMD, redis-cli, ping]

  migrate:
    <<: *graphlabel
    command: [migrate]
    depends_on:
      postgres:
        condition: service_healthy

  api:
    <<: *long-running
    command: [serve, --host, 0.0.0.0, --port, "8000"]
    ports:
      - 127.0.0.1:${GRAPHLABEL_PORT:-8000}:8000
    healthcheck:
      <<: *health-timing
      # No spaces, at which podman 4 would split it.
      test: [CMD, python, -c, "__import__('urllib.request').request.urlopen('http://127.0.0.1:8000/readyz')"]

  worker: &worker
    <<: *long-running
    command: [worker]
    healthcheck:
      <<: *health-timing
      interval: 30s
      test: [CMD, graphlabel, worker, --check]

  gpu-worker: &gpu-worker
    <<: *worker
    profiles: [gpu]
    build:
      context: .
      args:
        DEVICE: cuda
    environment:
      <<: *environment
      GRAPHLABEL_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              device_ids: ["${GPU:-0}"]
              capabilities: [gpu]

  # For when the API is down. `run` resets the scale of whatever this depends on, so it must not
  # depend on the workers.
  keys:
    <<: *graphlabel
    profiles: [keys]
    entrypoint: [graphlabel, keys]
    command: [list]
    depends_on:
      migrate:
        condition: service_completed_successfully

  grafana-reader:
    image: postgres:17-bookworm
    profiles: [grafana]
    command: [psql, --file, /grafana/reader.sql]
    environment:
      PGHOST: postgres
      PGUSER: graphlabel
      PGPASSWORD: ${POSTGRES_PASSWORD:-graphlabel}
      READER_PASSWORD: ${READER_PASSWORD:-graphlabel}
    volumes:
      - ./deploy/grafana:/grafana:ro
    depends_on:
      migrate:
        condition: service_completed_successfully

  grafana:
    image: grafana/grafana:12.1.0
    profiles: [grafana]
    restart: unless-stopped
    environment:
      READER_PASSWORD: ${READER_PASSWORD:-graphlabel}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/provisioning/dashboards/graphlabel.json
    ports:
      - 127.0.0.1:${GRAFANA_PORT:-3000}:3000
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - grafana:/var/lib/grafana
    depends_on:
      grafana-reader:
        condition: service_completed_successfully
    healthcheck:
      <<: *health-timing
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:3000/api/health"]

volumes:
  files:
  grafana:
  postgres:
