# Settings come from .env. See docs/deployment.md.
name: parcelsight

x-password: &password ${POSTGRES_PASSWORD:?set it to a long random text in .env}

# Its user and its health check are in the Dockerfile.
x-web: &web
  restart: unless-stopped
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    database:
      condition: service_healthy
  ports: ["127.0.0.1:${PARCELSIGHT_PORT:-8000}:8000"]
  volumes: ["home:/data", "cache:/cache"]
  environment:
    DATABASE_URL: postgres://parcelsight@database:5432/parcelsight
    PGPASSWORD: *password
    # These are passed on if they are set.
    PARCELSIGHT_HOSTS:
    PARCELSIGHT_PROXIES:
    PARCELSIGHT_STORAGE:
    PARCELSIGHT_SECRET_KEY:
    PARCELSIGHT_WEIGHTS:
    HF_HUB_OFFLINE:
    PARCELSIGHT_IMAGERY_KEY:
    PARCELSIGHT_API_RATE:
    PARCELSIGHT_API_COSTLY_RATE:
    SOCRATA_APP_TOKEN:
    AWS_ACCESS_KEY_ID:
    AWS_SECRET_ACCESS_KEY:
    AWS_DEFAULT_REGION:
    AWS_ENDPOINT_URL:
  logging:
    driver: local

services:
  database:
    image: postgis/postgis:18-3.6
    restart: unless-stopped
    command: >-
      postgres -c shared_buffers=256MB -c work_mem=64MB -c maintenance_work_mem=256MB
      -c max_wal_size=4GB -c random_page_cost=1.1 -c jit=off
    shm_size: 1gb
    stop_grace_period: 1m
    environment:
      POSTGRES_PASSWORD: *password
    volumes: ["database:/var/lib/postgresql"]
    configs:
      - source: first-start
        target: /docker-entrypoint-initdb.d/20_parcelsight.sql
    healthcheck:
      # Over TCP, which stays closed until the first start's scripts have run.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=parcelsight]
      interval: 5s
      start_period: 2m
    logging:
      driver: local

  web:
    <<: *web
    # The empty name is active when no profile is chosen, so that gpu replaces this service.
    profiles: ["", cpu]
    build: .

  web-gpu:
    <<: *web
    profiles: [gpu]
    build:
      context: .
      args:
        TORCH_INDEX: ""
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]

configs:
  # The password moves from the superuser to a role that owns one database and nothing else.
  first-start:
    content: |
      \getenv password POSTGRES_PASSWORD
      CREATE ROLE parcelsight LOGIN PASSWORD :'password';
      CREATE DATABASE parcelsight OWNER parcelsight;
      \connect parcelsight
      CREATE EXTENSION postgis;
      CREATE EXTENSION pg_trgm;
      ALTER ROLE CURRENT_USER PASSWORD NULL;

volumes:
  database:
  home:
  cache:
