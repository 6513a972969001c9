"""Downloads what the tests need, so that the tests themselves talk to loopback only."""

import subprocess
import sys

from imagery.core.downloads import download_weights
from parcelsight.database.binaries import postgres_programs
from tests.browser import system_chromium

if __name__ == "__main__":
    postgres_programs()
    download_weights()
    if not system_chromium():
        install = [sys.executable, "-m", "playwright", "install", "--only-shell", "chromium"]
        if subprocess.run(install, capture_output=True).returncode:
            print("Chromium is not installed and could not be downloaded: browser tests will skip.")
