"""A machine for doctor and setup to look at: a PATH of made-up CLIs, and Claude Code's files."""

import json
import shutil

SLEEP = shutil.which("sleep")


class Machine:
    def __init__(self, lab, ws):
        self.lab = lab
        self.ws = ws
        self.bin = lab.folder("bin")
        self.registry = {}
        self.enabled = {}
        lab.env["PATH"] = str(self.bin)

    def cli(self, name, script="echo 1.2.3"):
        self.bin.write({name: f"#!/bin/sh\n{script}\n"})

    def clis(self, *names):
        for name in names:
            self.cli(name)

    def plugin(self, key, files=None, enabled=True, project=None):
        """Installs "name@marketplace" as Claude Code does. Returns its folder."""
        name, market = key.split("@")
        manifest = {".claude-plugin/plugin.json": {"name": name}}
        folder = self.lab.folder(f"home/.claude/plugins/cache/{market}/{name}/1.0.0", manifest)
        entry = {"scope": "user", "installPath": str(folder), "version": "1.0.0"}
        if project:
            entry |= {"scope": "project", "projectPath": str(project)}
        self.registry.setdefault(key, []).append(entry)
        if enabled is not None:
            self.enabled[key] = enabled
        registry = json.dumps({"version": 2, "plugins": self.registry})
        self.lab.home.write({".claude/plugins/installed_plugins.json": registry})
        self.lab.home.write({".claude/settings.json": {"enabledPlugins": self.enabled}})
        return folder.write(files or {})

    def doctor(self, *args, **options):
        return self.ws.json("doctor", *args, **options)["data"]

    def problems(self, *args, **options):
        """One line for each, all of which must come with advice."""
        found = self.doctor(*args, **options)["problems"]
        assert all(problem["advice"] for problem in found)
        return [f"{p['subject']} ({','.join(p['tools'])}): {p['message']}" for p in found]
