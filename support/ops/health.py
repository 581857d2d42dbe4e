from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection
from django.http import HttpRequest, JsonResponse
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


def healthz(request: HttpRequest) -> JsonResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return JsonResponse({"status": "no database"}, status=503)
    return (
        JsonResponse({"status": "no redis"}, status=503)
        if redis_problem()
        else JsonResponse({"status": "ok"})
    )
