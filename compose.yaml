# simweb on PostgreSQL and Redis. docs/deployment.md explains the two variables and the proxy in front.
x-simweb: &simweb
  build: .
  init: true
  restart: unless-stopped
  volumes: ["data:/data"]
  environment:
    DATABASE_URL: postgres://simweb:${POSTGRES_PASSWORD:?choose a password}@postgres/simweb
    CELERY_BROKER_URL: redis://redis/0
    SIMWEB_HOSTS: ${SIMWEB_HOSTS:?name the site's host}
    SIMWEB_HTTPS: ${SIMWEB_HTTPS:-true}

x-worker: &worker
  <<: *simweb
  depends_on:
    web: { condition: service_healthy }

services:
  web:
    <<: *simweb
    command: serve --listen 0.0.0.0 --workers 0
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_started }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/health/live/')"]
      interval: 5s
      start_period: 60s

  long:
    <<: *worker
    command: worker long
    deploy: { replicas: 2 }

  short:
    <<: *worker
    command: worker short

  postgres:
    image: postgres:17
    restart: unless-stopped
    volumes: ["postgres:/var/lib/postgresql/data"]
    environment:
      POSTGRES_USER: simweb
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, simweb]
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped

volumes:
  data:
  postgres:
