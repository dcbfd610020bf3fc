"""Django's settings. docs/running.md and docs/server.md list the variables that change them."""

from importlib.metadata import distribution
from ipaddress import ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from celery.schedules import crontab
from csp.constants import NONE, SELF

from lachesis import __version__
from lachesis_web.home import Home

env = environ.Env()
HOME = Home.from_environment()

# A wheel carries the templates and static files inside this package; a checkout, beside it.
PACKAGE = Path(__file__).resolve().parent
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

SECRET_KEY = env.str("LACHESIS_SECRET_KEY", "") or HOME.secret_key()
DEBUG = env.bool("LACHESIS_DEBUG", False)
ALLOWED_HOSTS = env.list("LACHESIS_HOSTS", default=["127.0.0.1", "localhost", "[::1]"])

# The address that people use, if the server stands behind a proxy.
PUBLIC_URL = env.str("LACHESIS_URL", "").rstrip("/")
PROXIES = env.int("LACHESIS_PROXIES", int(PUBLIC_URL.startswith("https://")))
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 86_400
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

SENDS_EMAIL = bool(env.str("LACHESIS_EMAIL_URL", ""))
vars().update(env.email_url_config(env.str("LACHESIS_EMAIL_URL", "") or "dummymail://"))
EMAIL_TIMEOUT = 15
# The private networks that webhooks may call.
WEBHOOK_NETWORKS = env.list("LACHESIS_WEBHOOK_NETWORKS", lambda each: ip_network(each.strip()), [])
DEFAULT_FROM_EMAIL = env.str("LACHESIS_EMAIL_FROM", "") or (
    f"lachesis@{urlsplit(PUBLIC_URL).hostname or 'localhost'}"
)

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.gis",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "knox",
    "leaflet",
    "rest_framework",
    "apps.projects",
    "apps.jobs",
    "apps.tracks",
    "apps.places",
    "apps.runs",
    "apps.pois",
    "apps.routines",
    "apps.forecast",
    "apps.live",
    "apps.alerts",
    "apps.sensors",
    "apps.travel",
    "apps.driving",
    "apps.simulation",
    "apps.demo",
    "apps.explorer",
    "lachesis_web",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "lachesis_web.middleware.supply_slashes",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "lachesis_web.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
TIME_ZONE = "UTC"
USE_I18N = False

# Storage


def _bundled(wheel: str, library: str) -> str | None:
    """A shared library inside a wheel, so that GeoDjango needs no system package."""
    files = distribution(wheel).files or []
    return next((str(file.locate()) for file in files if file.name.startswith(library)), None)


GDAL_LIBRARY_PATH = _bundled("pyogrio", "libgdal")
GEOS_LIBRARY_PATH = _bundled("shapely", "libgeos_c")
DATABASES = {
    "default": env.db_url_config(HOME.database_url, "django.contrib.gis.db.backends.postgis")
    | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
}
# So that PostgreSQL frees the locks of a machine that has vanished, in half a minute and not hours.
DATABASES["default"].setdefault("OPTIONS", {}).setdefault(
    "options", "-c tcp_keepalives_idle=15 -c tcp_keepalives_interval=5 -c tcp_keepalives_count=3"
)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
MEDIA_ROOT = HOME.files
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "apps.projects.storage.DurableStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if bucket := env.str("LACHESIS_S3_BUCKET", ""):
    # boto3 reads the endpoint and the keys from the usual AWS_ variables.
    options = {"bucket_name": bucket, "file_overwrite": False, "max_memory_size": 8 << 20}
    STORAGES["default"] = {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}
CACHE_ROOT = HOME.cache
RUN_ROOT = HOME.run
# On the same disk as the files, so that storing an upload is a rename.
FILE_UPLOAD_TEMP_DIR = CACHE_ROOT
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_AUTOREFRESH = DEBUG

# Accounts

AUTH_USER_MODEL = "projects.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword")
]
AXES_FAILURE_LIMIT = 10
AXES_CLIENT_IP_CALLABLE = "apps.projects.rates.address_of"
AXES_COOLOFF_TIME = 0.25  # hours
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "sign-in"
# Cookies ignore ports, and other Django sites on this machine would overwrite the usual names.
SESSION_COOKIE_NAME = "lachesis_session"
CSRF_COOKIE_NAME = "lachesis_csrf"
CSRF_COOKIE_HTTPONLY = True
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:", "blob:"],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
        "object-src": [NONE],
    }
}

# A tile layer of your own, as a Leaflet URL template, and the layer that maps open with.
TILE_URL = env.str("LACHESIS_TILE_URL", "")
BASEMAP = env.str("LACHESIS_BASEMAP", "")

# REST

REQUESTS_PER_MINUTE = env.int("LACHESIS_REQUESTS_PER_MINUTE", 12_000)
REST_FRAMEWORK = {
    "DEFAULT_THROTTLE_CLASSES": ["apps.projects.rates.EachUser"],
    "NUM_PROXIES": PROXIES,
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "knox.auth.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": [
        "rest_framework.parsers.JSONParser",
        "apps.projects.conventions.Form",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "apps.projects.conventions.AnyAccept",
    "DEFAULT_PAGINATION_CLASS": "apps.projects.conventions.Pages",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "apps.projects.conventions.explain",
    "URL_FORMAT_OVERRIDE": None,  # `format` names an export format
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
REST_KNOX = {"AUTH_HEADER_PREFIX": "Bearer", "TOKEN_TTL": None}
SPECTACULAR_SETTINGS = {
    "TITLE": "Lachesis",
    "DESCRIPTION": "Upload GPS tracks, run analyses on them and fetch the results.",
    "VERSION": __version__,
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": r"/api/v1(/projects/\{project\}(?=/\w))?",
    "COMPONENT_SPLIT_REQUEST": True,
    "COMPONENT_NO_READ_ONLY_REQUIRED": True,  # secrets are given only once
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "POSTPROCESSING_HOOKS": [
        "apps.runs.openapi.describe_analyses",
        "apps.projects.openapi.describe_conventions",
    ],
}

# Jobs

CELERY_BROKER_URL = HOME.redis_url
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_QUEUES = {
    name: {"exchange": name, "routing_key": name} for name in ("project", "training")
}
CELERY_TASK_DEFAULT_QUEUE = "project"
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_PROC_ALIVE_TIMEOUT = 120
CELERY_BEAT_SCHEDULE = {
    "sweep": {"task": "apps.jobs.tasks.sweep", "schedule": 5, "options": {"expires": 5}},
    "file": {"task": "apps.live.tasks.file_due", "schedule": 30, "options": {"expires": 30}},
    "tidy": {"task": "apps.projects.tasks.tidy", "schedule": crontab(minute=17, hour="*/6")},
    "places": {"task": "apps.alerts.tasks.learn_places", "schedule": 3_600},
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"timed": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "timed"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}
