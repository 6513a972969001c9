"""Django settings. Everything an operator may change comes from the environment."""

import os

import dj_database_url

from parcelsight import api_settings, environment
from parcelsight.database.cluster import Cluster
from parcelsight.home import home_folder, secret_key
from parcelsight.wheel_libraries import library_through

HOME = home_folder()
SECRET_KEY = os.environ.get("PARCELSIGHT_SECRET_KEY") or secret_key(HOME)
DEBUG = False
ALLOWED_HOSTS = [
    "localhost",
    "127.0.0.1",
    "[::1]",
    *os.environ.get("PARCELSIGHT_HOSTS", "").replace(",", " ").split(),
]
CSRF_TRUSTED_ORIGINS = [f"https://{host}" for host in ALLOWED_HOSTS]

DATABASE_URL = os.environ.get("DATABASE_URL", "")
DATABASES = {
    "default": {
        **(
            dj_database_url.parse(DATABASE_URL) if DATABASE_URL else Cluster(HOME).django_settings()
        ),
        "ENGINE": "parcelsight.database",
        "CONN_MAX_AGE": 600,
        "CONN_HEALTH_CHECKS": True,
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
GDAL_LIBRARY_PATH = library_through("rasterio", "_version")
GEOS_LIBRARY_PATH = library_through("shapely", "lib")

INSTALLED_APPS = [
    "valuation",
    "condition",
    "imagery",
    "parcels",
    "parcelsight",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.gis",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_filters",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]
MIDDLEWARE = [
    "parcelsight.api.middleware.api_answers",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "parcelsight.urls"
LOGIN_URL = "admin:login"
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
    ("Data", "data", "VIEWER"),
    ("Sales", "sales", "VIEWER"),
    ("Grading", "grading", "ANALYST"),
    ("Review", "review", "ANALYST"),
    ("Runs", "runs", "VIEWER"),
    ("Audit", "audit", "ANALYST"),
    ("Settings", "settings", "ADMIN"),
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
TIME_ZONE = "UTC"
USE_I18N = False
FORMAT_MODULE_PATH = "parcelsight.formats"
CACHES = {
    "default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"},
    "results": {
        "BACKEND": "django.core.cache.backends.filebased.FileBasedCache",
        "LOCATION": HOME / "results",
        "TIMEOUT": None,
    },
}

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
# No URL serves this folder: pictures go through a view that checks rights.
MEDIA_ROOT = HOME / "files"
DATA_UPLOAD_MAX_NUMBER_FILES = 500
STORAGES = {
    "default": environment.storage(),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

REST_FRAMEWORK = api_settings.REST_FRAMEWORK
SPECTACULAR_SETTINGS = api_settings.SPECTACULAR_SETTINGS
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "logging.StreamHandler", "level": "ERROR"}},
    "loggers": {"django": {"handlers": ["stderr"]}},
}
