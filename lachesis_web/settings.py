"""Django's settings. docs/running.md lists the environment variables that change them."""

from importlib.metadata import distribution
from pathlib import Path

import environ
from csp.constants import NONE, SELF

from lachesis import __version__
from lachesis_web.home import Home

env = environ.Env()
HOME = Home.from_environment()

# A wheel carries the templates and static files inside this package; a checkout, beside it.
PACKAGE = Path(__file__).resolve().parent
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

SECRET_KEY = HOME.secret_key()
DEBUG = env.bool("LACHESIS_DEBUG", False)
ALLOWED_HOSTS = env.list("LACHESIS_HOSTS", default=["127.0.0.1", "localhost", "[::1]"])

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
    "apps.simulation",
    "apps.explorer",
    "lachesis_web",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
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
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
MEDIA_ROOT = HOME.files
CACHE_ROOT = HOME.cache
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
AXES_COOLOFF_TIME = 0.25  # hours
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "sign-in"
# Cookies ignore ports, and other Django sites on this machine would overwrite the usual names.
SESSION_COOKIE_NAME = "lachesis_session"
CSRF_COOKIE_NAME = "lachesis_csrf"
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

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "knox.auth.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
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
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "POSTPROCESSING_HOOKS": ["apps.runs.openapi.describe_analyses"],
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
    "sweep": {"task": "apps.jobs.tasks.sweep", "schedule": 5, "options": {"expires": 5}}
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"timed": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "timed"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}
