"""One settings module for every set-up. docs/settings.md lists the environment variables."""

import os
from datetime import timedelta
from importlib.resources import files
from pathlib import Path
from typing import Any

import dj_database_url
import django_stubs_ext

from scoring.errors import InputError
from simweb import environment

django_stubs_ext.monkeypatch()

PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel keeps templates and static files inside the package; a checkout keeps them beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
DATA_DIR = environment.data_dir()
os.environ.setdefault("SIMWEB_CACHE_DIR", str(DATA_DIR / "derived"))

DEBUG = environment.flag("SIMWEB_DEBUG")
DEMO = environment.flag("SIMWEB_DEMO")
SECRET_KEY = os.environ.get("SIMWEB_SECRET_KEY") or environment.secret_key(DATA_DIR)

INSTALLED_APPS = [
    "annotations.site",
    "annotations.mappings",
    "annotations.studies",
    "annotations.corpora",
    "annotations.terminologies",
    "annotations.imports",
    "annotations.jobs",
    "annotations.projects",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_filters",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "knox",
    "rest_framework",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "annotations.projects.middleware.SignInRequiredMiddleware",
    "annotations.projects.middleware.PrivateSessionMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "annotations.projects.middleware.RefusalMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "simweb.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
LANGUAGE_CODE = "en-gb"
USE_I18N = False
TIME_ZONE = environment.time_zone("SIMWEB_TIME_ZONE")

# Pages

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["annotations.projects.templatetags.pages", "django.contrib.humanize.templatetags.humanize"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "annotations.projects.pages.context.site",
            ],
        },
    }
]
FORM_RENDERER = "annotations.projects.pages.forms.Renderer"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static", ("plotly", str(files("plotly") / "package_data"))]
WHITENOISE_USE_FINDERS = True  # no collectstatic step

# Storage

environment.require_driver("DATABASE_URL", "postgres", "psycopg")
DATABASES = {
    "default": dj_database_url.config(default=f"sqlite:///{DATA_DIR / 'simweb.sqlite3'}", conn_max_age=None),
}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
    }
else:
    DATABASES["default"]["CONN_HEALTH_CHECKS"] = True

MAX_UPLOAD_BYTES = environment.number("SIMWEB_MAX_UPLOAD_MB", 4096) * 2**20
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000
FILE_UPLOAD_TEMP_DIR = DATA_DIR / "tmp"
FILE_UPLOAD_TEMP_DIR.mkdir(exist_ok=True, mode=0o700)

# Jobs

environment.require_driver("CELERY_BROKER_URL", "redis", "redis")
CELERY_BROKER_URL = os.environ.get("CELERY_BROKER_URL") or f"sqlite:///{DATA_DIR / 'broker.sqlite3'}"
if CELERY_BROKER_URL.startswith("sqlite:"):
    CELERY_BROKER_TRANSPORT = "simweb.broker:Transport"
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False  # an idle worker wakes any job whose message was lost
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_POOL = "solo"
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_TASK_ACKS_LATE = True  # so that a busy worker holds no second message
# Functions that an idle worker calls about once a minute.
CHORES = [
    "annotations.jobs.services.sweep",
    "annotations.imports.services.sweep",
    "annotations.corpora.deletion.sweep",
    "annotations.studies.dashboard.learning.refit_stale",
    "annotations.site.housekeeping.sweep",
]

# People

AUTH_USER_MODEL = "projects.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS: list[dict[str, Any]] = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "site:home"
SESSION_COOKIE_AGE = environment.number("SIMWEB_IDLE_MINUTES", 60) * 60
# Cookies ignore ports, and a demo may run beside a real site.
SESSION_COOKIE_NAME = "simweb-demo" if DEMO else "simweb"

AXES_FAILURE_LIMIT = 8
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_LOCKOUT_PARAMETERS = ["username"]  # a hospital's staff often share one address
AXES_LOCKOUT_TEMPLATE = "registration/locked_out.html"
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
SILENCED_SYSTEM_CHECKS = ["axes.W006"]  # advises locking out by address

OIDC_RP_CLIENT_ID = os.environ.get("SIMWEB_OIDC_CLIENT_ID", "")
if OIDC_RP_CLIENT_ID:
    try:
        OIDC_RP_CLIENT_SECRET = os.environ["SIMWEB_OIDC_CLIENT_SECRET"]
        OIDC_OP_AUTHORIZATION_ENDPOINT = os.environ["SIMWEB_OIDC_AUTHORIZATION_URL"]
        OIDC_OP_TOKEN_ENDPOINT = os.environ["SIMWEB_OIDC_TOKEN_URL"]
        OIDC_OP_USER_ENDPOINT = os.environ["SIMWEB_OIDC_USERINFO_URL"]
        OIDC_OP_JWKS_ENDPOINT = os.environ["SIMWEB_OIDC_JWKS_URL"]
    except KeyError as missing:
        raise InputError(f"SIMWEB_OIDC_CLIENT_ID is set, so {missing.args[0]} must be set too.") from None
    AUTHENTICATION_BACKENDS.append("annotations.projects.single_sign_on.Backend")
OIDC_RP_SIGN_ALGO = "RS256"
OIDC_RP_SCOPES = "openid email profile"
OIDC_USE_PKCE = True
OIDC_TIMEOUT = 15

EMAIL_HOST = os.environ.get("SIMWEB_EMAIL_HOST", "")
EMAIL_PORT = environment.number("SIMWEB_EMAIL_PORT", 587)
EMAIL_HOST_USER = os.environ.get("SIMWEB_EMAIL_USER", "")
EMAIL_HOST_PASSWORD = os.environ.get("SIMWEB_EMAIL_PASSWORD", "")
EMAIL_USE_TLS = not environment.flag("SIMWEB_EMAIL_PLAIN")
EMAIL_TIMEOUT = 15
DEFAULT_FROM_EMAIL = os.environ.get("SIMWEB_EMAIL_FROM", "simweb@localhost")

# Network

HOST_NAMES = environment.words("SIMWEB_HOSTS")
if "*" in HOST_NAMES:
    raise InputError("SIMWEB_HOSTS must list the site's host names; “*” is not allowed.")
ALLOWED_HOSTS = [*HOST_NAMES, "localhost", "127.0.0.1", "[::1]"]

BEHIND_TLS_PROXY = environment.flag("SIMWEB_HTTPS")
if BEHIND_TLS_PROXY:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^health/"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # HSTS for subdomains, and preloading, bind other sites too, so they are for the domain's owner to turn on.
    SILENCED_SYSTEM_CHECKS += ["security.W005", "security.W021"]

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'none'"],
        "script-src": ["'self'"],
        "connect-src": ["'self'"],
        "style-src": ["'self'", "'unsafe-inline'"],
        "img-src": ["'self'", "data:", "blob:"],
        "form-action": ["'self'"],
        "base-uri": ["'none'"],
        "frame-ancestors": ["'none'"],
    }
}

# API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "knox.auth.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": [
        "django_filters.rest_framework.DjangoFilterBackend",
        "rest_framework.filters.SearchFilter",
    ],
    "DEFAULT_PAGINATION_CLASS": "annotations.projects.api.paging.Pagination",
    "DEFAULT_SCHEMA_CLASS": "annotations.projects.api.schema.Schema",
    "DEFAULT_THROTTLE_CLASSES": ["rest_framework.throttling.UserRateThrottle"],
    "DEFAULT_THROTTLE_RATES": {"user": f"{environment.number('SIMWEB_API_REQUESTS_PER_MINUTE', 3000)}/min"},
    "EXCEPTION_HANDLER": "annotations.projects.api.errors.handle",
    "SEARCH_PARAM": "q",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
    "URL_FORMAT_OVERRIDE": None,
}
REST_KNOX = {"TOKEN_TTL": timedelta(days=90), "AUTH_HEADER_PREFIX": "Bearer"}
SPECTACULAR_SETTINGS = {
    "TITLE": "simweb",
    "DESCRIPTION": "Make a token on [your account page](/account/), and send it as `Authorization: Bearer TOKEN`.",
    "VERSION": "1",
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "SERVE_INCLUDE_SCHEMA": False,
    "SCHEMA_PATH_PREFIX": r"/api/(projects/\{project_id\}/)?",
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],  # choices stay inline, so that two fields named `state` need no invented names
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "/static/icon.svg",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None, "docExpansion": "none"},
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "line": {
            "()": "logging.Formatter" if DEBUG else "simweb.logs.PrivateFormatter",
            "fmt": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "line"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},  # a refused address may hold an invitation's secret
        "waitress.queue": {"level": "ERROR"},
    },
}
