from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from support.environment.attachments import attachment_storage
from support.environment.install import read_environment
from support.environment.monitoring import read_logging, read_trace_receiver
from support.environment.services import read_services

_environment = read_environment()
_outside = read_services(demo=_environment.demo)
_package = Path(__file__).parent
# The wheel carries these folders inside the package; a checkout has them beside it.
_assets = _package if (_package / "templates").is_dir() else _package.parent

DEMO = _environment.demo
HOME = _environment.home
REDIS_URL = _environment.redis_url
EMBEDDED = not REDIS_URL
PUBLIC_URL = _environment.public_url
RATE_LIMIT_FACTOR = _environment.rate_limit_factor
RAW_CALL_DAYS = _environment.raw_call_days
ENVIRONMENT_PROVIDER = _environment.provider
REFUND_GATEWAY = _outside.gateway
GATEWAY_OPTIONS = _outside.gateway_options
GATEWAY_TIMEOUT = _outside.gateway_timeout
IDENTITY_SECRET = _outside.identity_secret
CONCURRENT_TASKS = 200

SECRET_KEY = _environment.secret_key
SECRET_KEY_FALLBACKS = _environment.secret_key_fallbacks
DATABASES = {"default": _environment.database}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATA_UPLOAD_MAX_NUMBER_FILES = 1000  # A folder of help articles.
ROOT_URLCONF = "support.urls"

INSTALLED_APPS = [
    "support.ops",
    "support.ops.admin_config.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_htmx",
    "agents_app.definitions",
    "support.accounts",
    "support.login",
    "support.desk",
    "support.conversations",
    "support.orders",
    "support.knowledge",
    "support.tickets",
    "support.identity",
    "support.approvals",
    "support.photos",
    "support.refunds",
    "support.connectors",
    "support.budgets",
    "support.turns",
    "support.dispatch",
    "support.evals",
    "support.review",
    "support.canary",
    "support.console",
    "support.chat",
    "support.transcripts",
    "support.studio",
    "support.dashboard",
    "support.webhooks",
    "support.privacy",
    "support.monitoring",
]
MIDDLEWARE = [
    "support.ops.health.Probes",
    "django.middleware.security.SecurityMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "csp.middleware.CSPMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

STORAGES = {
    "default": attachment_storage(demo=DEMO),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]

DEFAULT_FROM_EMAIL = _outside.mail_from  # Blank when no mail is set up.
EMAIL_TIMEOUT = 20
vars().update(_outside.mail_server)

TIME_ZONE = "UTC"
LANGUAGE_CODE = "en"
FORMAT_MODULE_PATH = "support.core.formats"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
LOCALE_PATHS = [_assets / "locale"]

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "console:home"
LOGOUT_REDIRECT_URL = "login"
PASSWORD_RESET_TIMEOUT = 3600
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https:")
SECURE_HSTS_SECONDS = 365 * 24 * 3600  # Sent over HTTPS only.
SILENCED_SYSTEM_CHECKS = [
    "security.W005",  # HSTS for subdomains would bind hosts that are not ours.
    "security.W021",  # And so would preloading it, which needs that.
    "security.W008",  # ops/proxy.py redirects to HTTPS. Django would miss the API, and not spare loopback.
]
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 50_000},
    }
}
_FOR_EVER = 2**32  # By default, a process that heard nothing for a day would hear no more.
CHANNEL_LAYERS: dict[str, Any] = {
    "default": {"BACKEND": "channels.layers.InMemoryChannelLayer", "CONFIG": {"group_expiry": _FOR_EVER}}
    if EMBEDDED
    else {
        "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
        "CONFIG": {"hosts": [{"address": REDIS_URL, "socket_connect_timeout": 2}]},
    }
}

LOGGING = read_logging(is_production=not EMBEDDED)
TRACE_RECEIVER = read_trace_receiver()
