"""An embedded install in a throwaway home, whatever the developer's own environment holds."""

import atexit
import os
import shutil
import tempfile

_SETTINGS = (
    *("OPENAI_", "SWITCHBOARD_", "STRIPE_", "SHOP_REFUND_", "EMAIL_", "OTEL_", "LOG_", "ATTACHMENTS_"),
    *("DATABASE_URL", "REDIS_URL", "SECRET_KEY", "PUBLIC_URL", "RATE_LIMIT_FACTOR", "FORWARDED_ALLOW_IPS"),
    *("REFUND_GATEWAY", "GATEWAY_TIMEOUT", "IDENTITY_SECRET", "RAW_CALL_DAYS"),
)
for _name in [name for name in os.environ if name.startswith(_SETTINGS)]:
    del os.environ[_name]
os.environ["SWITCHBOARD_HOME"] = tempfile.mkdtemp(prefix="switchboard-tests-")
atexit.register(shutil.rmtree, os.environ["SWITCHBOARD_HOME"], ignore_errors=True)

from support.environment.install import postgresql  # noqa: E402
from support.ops.tuning import collect_less_often  # noqa: E402
from support.settings import *  # noqa: E402, F403
from support.settings import DATABASES, HOME  # noqa: E402

if os.environ.get("TEST_DATABASE") == "postgresql":
    # conftest.py starts the server, and fills in its port.
    DATABASES["default"] = postgresql("postgresql://postgres@127.0.0.1/postgres")
else:
    DATABASES["default"]["TEST"] = {"NAME": HOME / "test.sqlite3"}  # A file, since threads share it.
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"

collect_less_often()
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
