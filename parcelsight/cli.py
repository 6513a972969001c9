"""The entry point behind both `parcelsight` and `manage.py`."""

import gc
import os
import sys

from parcelsight.errors import ParcelsightError

NEEDS_TORCH = "This step needs PyTorch. In the project's folder, run: make install TORCH=cpu"


def prepare_process() -> None:
    # Commands make millions of long-lived objects, which the collector would keep rescanning.
    gc.set_threshold(200_000)
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "parcelsight.settings")


def main() -> None:
    prepare_process()
    from django.core.management import execute_from_command_line

    try:
        execute_from_command_line(sys.argv)
    except ParcelsightError as error:
        sys.exit(f"Error: {error}")
    except ModuleNotFoundError as error:
        if error.name not in ("torch", "timm"):
            raise
        sys.exit(f"Error: {NEEDS_TORCH}")
    except KeyboardInterrupt:
        print("Interrupted. The unfinished step stored nothing.", file=sys.stderr)
        sys.exit(130)
