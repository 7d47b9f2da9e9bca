"""Tests that need something outside Python skip without it, except in CI."""

import os

import pytest


def need(found, how_to_get_it):
    if not found:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(how_to_get_it)
    return found
