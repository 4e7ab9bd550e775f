"""Programs that some tests need. CI installs them all; elsewhere those tests are skipped."""

import os
import shutil

import pytest


def need(program):
    path = shutil.which(program)
    if path is None:
        stop = pytest.fail if os.environ.get("CUTLINE_REQUIRE_TOOLS") else pytest.skip
        stop(f"{program} is not installed")
    return path
