"""Django settings. Everything an operator may change comes from the environment."""

import os
from datetime import timedelta

from parcelsight import __version__, api_settings, environment
from parcelsight.database.cluster import Cluster
from parcelsight.home import home_folder, secret_key
from parcelsight.logs import logging_settings
from parcelsight.wheel_libraries import library_through

HOME = home_folder()
SECRET_KEY = os.environ.get("PARCELSIGHT_SECRET_KEY") or secret_key(HOME)
DEBUG = False

TLS_HOSTS = environment.hosts("https")
PLAIN_HOSTS = ["localhost", "127.0.0.1", "[::1]", *environment.hosts("http")]
ALLOWED_HOSTS = [*PLAIN_HOSTS, *TLS_HOSTS]
PROXIES = environment.proxies()
CSRF_TRUSTED_ORIGINS = [f"https://{host}" for host in ALLOWED_HOSTS]
# parcelsight.web.transport lifts these for the plain hosts.
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
SECURE_HSTS_SECONDS = 365 * 24 * 3600
# Either would take an office's other sites off the web if they lack TLS, so both are asked for.
SECURE_HSTS_INCLUDE_SUBDOMAINS, SECURE_HSTS_PRELOAD = environment.hsts_reach()
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
# The largest upload, and the form around it.
MAX_REQUEST_BYTES = 2 * 2**30 + 2**20
DATA_UPLOAD_MAX_NUMBER_FILES = 500

DATABASE_URL = os.environ.get("DATABASE_URL", "")
DATABASES = {
    "default": {
        **(environment.database(DATABASE_URL) if DATABASE_URL else Cluster(HOME).django_settings()),
        "ENGINE": "parcelsight.database",
        "CONN_MAX_AGE": 600,
        "CONN_HEALTH_CHECKS": True,
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
GDAL_LIBRARY_PATH = library_through("rasterio", "_version")
GEOS_LIBRARY_PATH = library_through("shapely", "lib")

OWN_APPS = ["operations", "valuation", "condition", "imagery", "parcels", "parcelsight"]
INSTALLED_APPS = [
    *OWN_APPS,
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.gis",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_filters",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]
MIDDLEWARE = [
    "parcelsight.web.probes.probes",
    "parcelsight.web.request_log.request_log",
    "parcelsight.web.policy.content_policy",
    "parcelsight.web.api_answers.api_answers",
    "parcelsight.web.transport.forwarded",
    "django.middleware.security.SecurityMiddleware",
    "parcelsight.web.transport.plain_again",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "parcelsight.web.bodies.bounded_bodies",
    "parcelsight.web.logins.remembering_browsers",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "parcelsight.urls"
LOGIN_URL = LOGOUT_REDIRECT_URL = "admin:login"
LOGIN_REDIRECT_URL = "/"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "parcels.pages.frame.frame",
            ]
        },
    }
]
# The top bar: each section's label, its route, which takes a slug, and the least role that sees it.
SECTIONS = [
    ("Overview", "overview", "VIEWER"),
    ("Map", "map", "VIEWER"),
    ("Parcels", "parcel_search", "VIEWER"),
    ("Data", "data", "VIEWER"),
    ("Sales", "sales", "VIEWER"),
    ("Grading", "grading", "ANALYST"),
    ("Review", "review", "ANALYST"),
    ("Runs", "runs", "VIEWER"),
    ("Audit", "audit", "ANALYST"),
    ("Settings", "settings", "ADMIN"),
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
AUTHENTICATION_BACKENDS = [
    "parcelsight.web.logins.LimitedAttempts",
    "django.contrib.auth.backends.ModelBackend",
]
# A lock holds one name at one address, and further tries do not prolong it, so that a stranger
# can shut out neither an office nor a user elsewhere.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_TEMPLATE = "429.html"
AXES_RESET_ON_SUCCESS = AXES_ENABLE_RETRY_AFTER_HEADER = AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False
TIME_ZONE = "UTC"
USE_I18N = False
FORMAT_MODULE_PATH = "parcelsight.formats"
CACHES = {
    "default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"},
    "results": {
        "BACKEND": "django.core.cache.backends.filebased.FileBasedCache",
        "LOCATION": HOME / "results",
        # They are pickled, so another release must not find them.
        "KEY_PREFIX": __version__,
        "TIMEOUT": None,
    },
}

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
# No URL serves this folder: pictures go through a view that checks rights.
MEDIA_ROOT = HOME / "files"
STORAGES = {
    "default": environment.storage(),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

REST_FRAMEWORK = api_settings.REST_FRAMEWORK
SPECTACULAR_SETTINGS = api_settings.SPECTACULAR_SETTINGS
LOGGING = logging_settings(HOME)
