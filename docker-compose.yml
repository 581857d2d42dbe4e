# A production install on one machine. docs/deploying.md says what goes in .env.
x-switchboard: &switchboard
  build: .
  environment:
    DATABASE_URL: postgresql://switchboard:${POSTGRES_PASSWORD:?Set it in .env}@postgres:5432/switchboard
    REDIS_URL: redis://:${REDIS_PASSWORD:?Set it in .env}@redis:6379/0
    SECRET_KEY: ${SECRET_KEY:?Set it in .env}
    SECRET_KEY_FALLBACKS: ${SECRET_KEY_FALLBACKS:-}
    PUBLIC_URL: ${PUBLIC_URL:-http://localhost:8000}
    OPENAI_API_KEY: ${OPENAI_API_KEY:-}
    OPENAI_BASE_URL: ${OPENAI_BASE_URL:-}
    OPENAI_MODEL: ${OPENAI_MODEL:-}
    REFUND_GATEWAY: ${REFUND_GATEWAY:-}
    GATEWAY_TIMEOUT: ${GATEWAY_TIMEOUT:-}
    STRIPE_SECRET_KEY: ${STRIPE_SECRET_KEY:-}
    STRIPE_WEBHOOK_SECRET: ${STRIPE_WEBHOOK_SECRET:-}
    SHOP_REFUND_URL: ${SHOP_REFUND_URL:-}
    SHOP_REFUND_SECRET: ${SHOP_REFUND_SECRET:-}
    IDENTITY_SECRET: ${IDENTITY_SECRET:-}
    EMAIL_URL: ${EMAIL_URL:-}
    EMAIL_FROM: ${EMAIL_FROM:-}
    ATTACHMENTS_BUCKET: ${ATTACHMENTS_BUCKET:-}
    ATTACHMENTS_ACCESS_KEY: ${ATTACHMENTS_ACCESS_KEY:-}
    ATTACHMENTS_SECRET_KEY: ${ATTACHMENTS_SECRET_KEY:-}
    ATTACHMENTS_ENDPOINT: ${ATTACHMENTS_ENDPOINT:-}
    ATTACHMENTS_REGION: ${ATTACHMENTS_REGION:-}
    RAW_CALL_DAYS: ${RAW_CALL_DAYS:-}
    RATE_LIMIT_FACTOR: ${RATE_LIMIT_FACTOR:-}
    LOG_FORMAT: ${LOG_FORMAT:-}
    LOG_LEVEL: ${LOG_LEVEL:-}
    OTEL_EXPORTER_OTLP_ENDPOINT: ${OTEL_EXPORTER_OTLP_ENDPOINT:-}
    OTEL_EXPORTER_OTLP_HEADERS: ${OTEL_EXPORTER_OTLP_HEADERS:-}
    OTEL_EXPORTER_OTLP_TIMEOUT: ${OTEL_EXPORTER_OTLP_TIMEOUT:-}
    OTEL_EXPORTER_OTLP_COMPRESSION: ${OTEL_EXPORTER_OTLP_COMPRESSION:-}
    OTEL_EXPORTER_OTLP_PROTOCOL: ${OTEL_EXPORTER_OTLP_PROTOCOL:-}
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: ${OTEL_EXPORTER_OTLP_TRACES_ENDPOINT:-}
    OTEL_EXPORTER_OTLP_TRACES_HEADERS: ${OTEL_EXPORTER_OTLP_TRACES_HEADERS:-}
    OTEL_EXPORTER_OTLP_TRACES_TIMEOUT: ${OTEL_EXPORTER_OTLP_TRACES_TIMEOUT:-}
    OTEL_EXPORTER_OTLP_TRACES_COMPRESSION: ${OTEL_EXPORTER_OTLP_TRACES_COMPRESSION:-}
    OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: ${OTEL_EXPORTER_OTLP_TRACES_PROTOCOL:-}
    OTEL_SERVICE_NAME: ${OTEL_SERVICE_NAME:-}
    OTEL_RESOURCE_ATTRIBUTES: ${OTEL_RESOURCE_ATTRIBUTES:-}
    OTEL_SDK_DISABLED: ${OTEL_SDK_DISABLED:-}
    OTEL_TRACES_EXPORTER: ${OTEL_TRACES_EXPORTER:-}
    OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: ${OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT:-}
    # Ports are published on loopback only, so whatever comes over Docker's network is your proxy.
    FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-172.16.0.0/12,192.168.0.0/16}
  logging:
    driver: local  # Rotated, unlike the default.

x-service: &service
  <<: *switchboard
  restart: unless-stopped
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

services:
  migrate:
    <<: *switchboard
    command: [migrate, --no-input]
    depends_on:
      postgres:
        condition: service_healthy

  web: &web
    <<: *service
    command: [serve, --host, 0.0.0.0]
    ports: ["127.0.0.1:8000:8000"]
    stop_grace_period: 20s
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      start_period: 30s

  web2:
    <<: *web
    ports: ["127.0.0.1:8001:8000"]

  worker:
    <<: *service
    command: [worker]
    stop_grace_period: 60s
    deploy:
      replicas: 2
    healthcheck:
      test: [CMD, switchboard, worker, --check]
      interval: 30s
      timeout: 15s
      start_period: 30s

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: switchboard
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, switchboard]
      interval: 2s
      retries: 30

  # It carries wake-ups and notices only, so nothing in it needs saving.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?Set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?Set it in .env}
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30

volumes:
  postgres:
