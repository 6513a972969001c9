"""The entry point behind both `parcelsight` and `manage.py`."""

import gc
import os
import subprocess
import sys
from typing import Any

from parcelsight import __version__
from parcelsight.errors import ParcelsightError
from parcelsight.extras import NEEDS_TORCH


def prepare_process() -> None:
    # Commands make millions of long-lived objects, which the collector would keep rescanning.
    gc.set_threshold(200_000)
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "parcelsight.settings")


def start_python(module: str, *arguments: str, **options: Any) -> subprocess.Popen[bytes]:
    """Runs one of the product's modules in a new process, which finds the same code as this one."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-P", "-m", module, *arguments]
    return subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, **options)


def main() -> None:
    prepare_process()
    from django.core.management import execute_from_command_line

    from parcelsight.overview import overview

    try:
        match sys.argv[1:]:
            case [] | ["help" | "--help" | "-h"]:
                print(overview())
            case ["version" | "--version"]:
                print(__version__)
            case _:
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
