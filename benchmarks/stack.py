import os
import secrets
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.helpers.install import Install
from tests.helpers.services import Postgres, Redis


def install_on(
    stack: ExitStack, model_url: str, *, production: bool
) -> tuple[Install, list[Postgres | Redis]]:
    """A throwaway install that lasts as long as the stack, and its PostgreSQL and Redis if it has them."""
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    environment = {
        "OPENAI_BASE_URL": model_url,
        "OPENAI_MODEL": "scripted",
        "OPENAI_API_KEY": "",
        "RATE_LIMIT_FACTOR": "1000",
        "DATABASE_URL": "",
        "REDIS_URL": "",
        # Whatever the caller's shell holds, a benchmark must reach no real outside service.
        **dict.fromkeys(("REFUND_GATEWAY", "STRIPE_SECRET_KEY", "SHOP_REFUND_URL", "EMAIL_URL"), ""),
        **{name: "" for name in os.environ if name.startswith(("OTEL_", "ATTACHMENTS_"))},
        # Without cached bytecode, each start of a process takes several times as long.
        "PYTHONDONTWRITEBYTECODE": "",
        "SECRET_KEY": secrets.token_hex(24),
    }
    stores: list[Postgres | Redis] = []
    if production:
        postgres = Postgres(fsync=True)
        stack.callback(postgres.stop)
        redis = Redis()
        stack.callback(redis.stop)
        environment |= {"DATABASE_URL": postgres.create_database("product"), "REDIS_URL": redis.url}
        stores = [postgres, redis]
    install = Install(folder, **environment)
    stack.callback(install.stop)
    install.environment["PUBLIC_URL"] = install.url
    install.run("migrate")
    return install, stores
