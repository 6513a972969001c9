import os
import sys
from importlib import import_module

import django

from benchmarks.serving import PARTS

home, *parts = sys.argv[1:]
os.environ.update(
    PARCELSIGHT_HOME=home,
    DATABASE_URL="",
    DJANGO_SETTINGS_MODULE="parcelsight.settings",
    # Out of reach, but every request is still counted.
    PARCELSIGHT_API_RATE="10000000",
    PARCELSIGHT_API_COSTLY_RATE="10000000",
)
django.setup()
for part in parts or PARTS:
    import_module(f"benchmarks.serving.{part}").measure()
