"""Small installer plugins written on the spot, and a strict reader of OTLP JSON."""

import json
import re
import sys
import textwrap

from harness import OUTFIT, REPOSITORY

AUDITORS = {
    "c": OUTFIT.parents[2] / "examples/auditor",
    "script": REPOSITORY / "examples/auditor/script",
}

PRELUDE = f"""#!{sys.executable} -S
import glob, json, os, signal, sys, time
stage, request = sys.argv[1], json.load(sys.stdin)
def reply(value): print(json.dumps(value))
def fail(code, message): reply({{'error': {{'code': code, 'message': message}}}}); sys.exit(1)
"""


class Plugins:
    """A folder on the lab's PATH."""

    def __init__(self, lab):
        self.folder = lab.folder("plugins")
        lab.env["PATH"] = f"{self.folder}:{lab.env['PATH']}"

    def add(self, name, **stages):
        """Each stage is Python code, or else the value to reply with."""
        stages = {"describe": {"id": name, "version": "1.2.3", "stages": list(stages)}, **stages}
        script = PRELUDE
        for stage, body in stages.items():
            code = textwrap.dedent(body) if isinstance(body, str) else f"reply({body!r})"
            script += f"if stage == {stage!r}:\n{textwrap.indent(code, '    ')}\n"
        self.folder.write({f"outfit-installer-{name}": script})


def _matches(pattern):
    return lambda value: isinstance(value, str) and re.fullmatch(pattern, value)


# The messages of opentelemetry-proto in OTLP's JSON encoding: keys in lowerCamelCase, ids in hex,
# enums as integers, 64-bit integers as decimal strings. Any other key is an error.
_ATTRIBUTES = [{"key": str, "value": {"stringValue": str, "boolValue": bool}}]
_SPAN = {
    "traceId": _matches("(?!0+$)[0-9a-f]{32}"),
    "spanId": _matches("(?!0+$)[0-9a-f]{16}"),
    "parentSpanId": _matches("[0-9a-f]{16}"),
    "traceState": str,
    "name": str,
    "kind": int,
    "startTimeUnixNano": _matches(r"\d{19}"),
    "endTimeUnixNano": _matches(r"\d{19}"),
    "attributes": _ATTRIBUTES,
    "status": {"code": int, "message": str},
}
_SCOPE_SPANS = {"scope": {"name": str, "version": str}, "spans": [_SPAN]}
_REQUEST = {
    "resourceSpans": [{"resource": {"attributes": _ATTRIBUTES}, "scopeSpans": [_SCOPE_SPANS]}]
}


def _check(value, shape):
    if isinstance(shape, dict):
        for key, child in value.items():
            _check(child, shape[key])
    elif isinstance(shape, list):
        assert isinstance(value, list)
        for child in value:
            _check(child, shape[0])
    else:
        assert type(value) is shape if isinstance(shape, type) else shape(value), value


def spans_in(text):
    request = json.loads(text)
    _check(request, _REQUEST)
    spans = request["resourceSpans"][0]["scopeSpans"][0]["spans"]
    for span in spans:
        assert span["startTimeUnixNano"] <= span["endTimeUnixNano"]
    return spans


def attributes(holder):
    return {pair["key"]: next(iter(pair["value"].values())) for pair in holder["attributes"]}
