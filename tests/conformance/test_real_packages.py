"""Two published packages in the real clients.

OUTFIT_CORPUS names a folder with clones of obra/superpowers and wshobson/agents, as `superpowers`
and `agents`. Without it these tests are skipped.
"""

import json
import os
import re
from pathlib import Path

import pytest
from conftest import Lab, run_oracle

CLIENTS = ["claude", "codex", "gemini", "opencode"]
# OpenCode reads both skills folders, and Claude Code has a limit that the install warns of.
NOTICES = "duplicate skill name|Skill listing over budget"


def clone_of(name):
    if "OUTFIT_CORPUS" not in os.environ:
        pytest.skip("OUTFIT_CORPUS is not set")
    return Path(os.environ["OUTFIT_CORPUS"]).resolve() / name


def installed(factory, *source):
    workspace = Lab(factory.mktemp("lab")).workspace("project")
    workspace.run("install", *source, "--platforms", ",".join(CLIENTS), "--offline", "-y")
    return workspace


@pytest.fixture(scope="module")
def superpowers(tmp_path_factory):
    return installed(tmp_path_factory, clone_of("superpowers"))


@pytest.fixture(scope="module")
def agents(tmp_path_factory):
    source = clone_of("agents")
    entries = json.loads((source / ".claude-plugin/marketplace.json").read_text())["plugins"]
    local = [entry["name"] for entry in entries if isinstance(entry["source"], str)]
    return installed(tmp_path_factory, source, "--plugins", *local)


@pytest.mark.parametrize("client", CLIENTS)
def test_the_start_text_of_superpowers_reaches_the_model_once(superpowers, client):
    assert run_oracle(client, superpowers).context.count("You have superpowers.") == 1


@pytest.mark.parametrize("client", CLIENTS)
def test_a_whole_marketplace_starts_with_no_error(agents, client):
    report = run_oracle(client, agents)
    assert [error for error in report.errors if not re.search(NOTICES, error)] == []
    assert len(report.agents) > 100 and len(report.skills) > 100
