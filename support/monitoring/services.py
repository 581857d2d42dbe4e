from django.conf import settings
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry


def redis_problem() -> str | None:
    if settings.EMBEDDED:
        return None
    options = {"socket_timeout": 2, "socket_connect_timeout": 2, "retry": Retry(NoBackoff(), 0)}
    try:
        with Redis.from_url(settings.REDIS_URL, **options) as redis:
            redis.ping()
    except RedisError as error:
        return f"Redis at REDIS_URL cannot be reached: {error}"
    return None
