"""Fixtures for scenarios that drive the real binary. OUTFIT names it; build/outfit by default."""

import pytest
from harness import Lab


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path)


@pytest.fixture
def ws(lab):
    """An empty project folder with a home of its own."""
    return lab.workspace("project")
