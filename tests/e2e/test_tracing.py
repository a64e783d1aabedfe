"""OpenTelemetry spans, in a file and at a collector on loopback."""

import json
import queue
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from plugins import Plugins, attributes, spans_in

STAGES = ["installer.detect", "installer.prompts", "installer.plan", "installer.apply"]
TRACE_ID = "0af7651916cd43dd8448eb211c80319c"
SPAN_ID = "b7ad6b7169203331"
RUN = ["installers", "run", "p"]


@pytest.fixture(autouse=True)
def plugins(lab):
    plugins = Plugins(lab)
    plugins.add("p", detect={}, prompts=[], plan=[], apply="reply(os.environ.get('TRACEPARENT'))")
    return plugins


@pytest.fixture
def collector():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            server.received.put((self.path, self.headers, body))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received = queue.Queue()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def traced(ws, *args, **options):
    path = ws.lab.root / "trace.json"
    result = ws.json(*args, "--trace", path, **options)
    return spans_in(path.read_text()), result


@pytest.mark.parametrize("dry_run", [False, True])
def test_four_spans_in_one_trace(ws, dry_run):
    spans, _ = traced(ws, *RUN, *(["--dry-run"] if dry_run else []))
    assert [span["name"] for span in spans] == STAGES
    assert len({span["traceId"] for span in spans}) == 1
    assert len({span["spanId"] for span in spans}) == 4
    for span in spans:
        assert attributes(span) == {"plugin.id": "p", "plugin.version": "1.2.3", "dry_run": dry_run}


def test_the_package_installer_is_traced_too(lab, ws):
    spans, _ = traced(ws, "install", lab.package("kit", {"rules/r.md": "R\n"}), "--platform=claude")
    assert [span["name"] for span in spans] == STAGES
    assert attributes(spans[0])["plugin.id"] == "packages"


def test_without_detect_no_span_opens(ws, plugins):
    plugins.add("p", plan=[])
    assert traced(ws, "installers", "detect", "p")[0] == []
    assert [span["name"] for span in traced(ws, *RUN)[0]] == STAGES[1:]


def test_a_failed_stage_ends_the_trace(ws, plugins):
    plugins.add("p", plan="fail('MINE.BROKEN', 'it broke')")
    last = traced(ws, *RUN, status=1)[0][-1]
    assert last["name"] == "installer.plan"
    assert last["status"] == {"code": 2, "message": "it broke"}
    assert attributes(last)["error.type"] == "MINE.BROKEN"


def test_traceparent_is_joined_and_passed_on(ws):
    spans, result = traced(ws, *RUN, env={"TRACEPARENT": f"00-{TRACE_ID}-{SPAN_ID}-01"})
    assert {(span["traceId"], span["parentSpanId"]) for span in spans} == {(TRACE_ID, SPAN_ID)}
    assert result["data"]["handle"] == f"00-{TRACE_ID}-{spans[-1]['spanId']}-01"


@pytest.mark.parametrize(
    "parent", ["", "x", f"00-{'0' * 32}-{SPAN_ID}-01", f"ff-{TRACE_ID}-{SPAN_ID}-01"]
)
def test_an_invalid_traceparent_starts_a_new_trace(ws, parent):
    assert "parentSpanId" not in traced(ws, *RUN, env={"TRACEPARENT": parent})[0][0]


def test_tracing_is_off_unless_asked_for(ws):
    assert ws.json(*RUN)["data"]["handle"] is None


@pytest.mark.parametrize(("variable", "path"), [("", "/base/v1/traces"), ("TRACES_", "/base")])
def test_the_trace_arrives_at_a_collector(ws, collector, variable, path):
    env = {
        f"OTEL_EXPORTER_OTLP_{variable}ENDPOINT": f"{collector.url}/base",
        f"OTEL_EXPORTER_OTLP_{variable}HEADERS": "Authorization=Bearer%20%22a=b, X=a%0AX-Evil:1",
        "OTEL_SERVICE_NAME": 'my "ci" \\ job',
        "OTEL_RESOURCE_ATTRIBUTES": "team=tools",
    }
    ws.run(*RUN, env=env)
    found, headers, body = collector.received.get(timeout=30)
    assert found == path
    assert headers["Content-Type"] == "application/json"
    assert headers["Authorization"] == 'Bearer "a=b'
    assert "X-Evil" not in headers
    assert [span["name"] for span in spans_in(body)] == STAGES
    resource = attributes(json.loads(body)["resourceSpans"][0]["resource"])
    assert resource == {"service.name": env["OTEL_SERVICE_NAME"], "team": "tools"}


def test_nothing_is_sent_when_export_is_off(ws, collector):
    def endpoint(path):
        return {"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": collector.url + path}

    ws.run(*RUN, "--offline", env=endpoint("/off"))
    ws.run(*RUN, env=endpoint("/off") | {"OTEL_SDK_DISABLED": "TRUE"})
    ws.run(*RUN, env=endpoint("/off") | {"TRACEPARENT": f"00-{TRACE_ID}-{SPAN_ID}-00"})
    ws.run(*RUN, env=endpoint("/on"))
    assert collector.received.get(timeout=30)[0] == "/on"


@pytest.mark.parametrize("listens", [False, True])
def test_a_dead_collector_neither_fails_nor_stalls_a_run(ws, listens):
    """It never answers, and the timeout is longer than the harness waits."""
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        if listens:
            dead.listen()
        env = {
            "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{dead.getsockname()[1]}",
            "OTEL_EXPORTER_OTLP_TIMEOUT": "300000",
        }
        assert ws.json(*RUN, env=env)["success"]


def test_a_trace_file_that_cannot_be_written_is_a_warning(ws):
    assert "no trace" in ws.json(*RUN, "--trace", "absent/trace.json")["warnings"][0]
