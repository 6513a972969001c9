"""Programs that CI installs, and that a developer's machine may lack."""

import os

import pytest


def skip_unless_in_ci(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
