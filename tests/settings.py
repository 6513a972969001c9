"""The product's settings, in a home that lasts for one test session."""

import os
import tempfile

os.environ["PARCELSIGHT_HOME"] = tempfile.mkdtemp(prefix="parcelsight-tests-")
os.environ.pop("PARCELSIGHT_STORAGE", None)

from parcelsight.settings import *  # noqa: F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
