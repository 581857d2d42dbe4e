# A production install on one machine. docs/running.md says what goes in .env.
x-switchboard: &switchboard
  build: .
  environment:
    DATABASE_URL: postgresql://switchboard:${POSTGRES_PASSWORD:?Set it in .env}@postgres:5432/switchboard
    REDIS_URL: redis://redis:6379/0
    SECRET_KEY: ${SECRET_KEY:?Set it in .env}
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
    # The port is published on loopback only, so whatever comes over Docker's network is your proxy.
    FORWARDED_ALLOW_IPS: 172.16.0.0/12,192.168.0.0/16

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

  web:
    <<: *service
    command: [serve, --host, 0.0.0.0]
    ports: ["127.0.0.1:8000:8000"]

  worker:
    <<: *service
    command: [worker]
    stop_grace_period: 60s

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
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30

volumes:
  postgres:
