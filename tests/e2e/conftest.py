"""Fixtures for scenarios that drive the real binary. OUTFIT names it; build/outfit by default."""

import signal

import pytest
from harness import Lab
from machine import Machine

# A background job starts with SIGINT ignored, and would pass that on to the programs under test.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path)


@pytest.fixture
def ws(lab):
    """An empty project folder with a home of its own."""
    return lab.workspace("project")


@pytest.fixture
def machine(lab, ws):
    return Machine(lab, ws)
