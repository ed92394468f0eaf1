"""The command and its guards. Foreign names appear only in headers sent to its own server."""

import http.client
import socket
from contextlib import closing
from urllib.parse import urlsplit

import pytest

import neuralsim as ns
from neuralsim import workbench
from neuralsim.cli import main

PAGE = "/"
POLLING = "/_nicegui_ws/socket.io/?EIO=4&transport=polling"
WEBSOCKET = "/_nicegui_ws/socket.io/?EIO=4&transport=websocket"
UPLOAD = "/_nicegui/client/nobody/upload/1"
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
WELCOME = {PAGE: 200, POLLING: 200, WEBSOCKET: 101}


def ask(address, path, headers, method="GET"):
    port = urlsplit(address).port
    headers = {name: value.format(port=port) for name, value in headers.items()}
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        connection.request(method, path, headers=headers | (UPGRADE if path == WEBSOCKET else {}))
        return connection.getresponse()


@pytest.mark.parametrize("path", WELCOME)
@pytest.mark.parametrize("host", ["127.0.0.1:{port}", "localhost:{port}", "localhost:9"])
def test_its_own_page_is_answered_also_through_a_tunnel(address, path, host):
    assert ask(address, path, {"Host": host, "Origin": f"http://{host}"}).status == WELCOME[path]


@pytest.mark.parametrize("path", WELCOME)
@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example:{port}"},
        {"Host": "other.example:{port}", "Origin": "http://other.example:{port}"},
        {"Host": "localhost.other.example"},
        {"Host": "127.0.0.1:{port}@other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:{port}.other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"},
    ],
    ids=str,
)
def test_a_foreign_host_or_origin_is_refused(address, path, headers):
    assert ask(address, path, headers).status == 403


def test_a_link_from_another_site_opens_a_page_that_cannot_be_framed(address):
    answer = ask(address, PAGE, {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    assert answer.status == 200
    assert "frame-ancestors 'none'" in answer.getheader("Content-Security-Policy")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Content-Length": "10100000"}, 413),
        ({"Transfer-Encoding": "chunked"}, 411),
        ({"Origin": "http://other.example"}, 403),
    ],
)
def test_an_upload_is_refused_before_its_body_is_read(address, headers, status):
    assert ask(address, UPLOAD, headers, "POST").status == status


def test_it_listens_on_loopback_only_and_moves_when_the_usual_port_is_taken(monkeypatch):
    server = pytest.importorskip("neuralsim.workbench.server")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        monkeypatch.setattr(server, "USUAL_PORT", taken.getsockname()[1])
        with server._listen(None) as listener:
            assert listener.getsockname()[0] == "127.0.0.1"
            assert listener.getsockname()[1] != server.USUAL_PORT


def test_a_port_in_use_is_one_line_of_advice(address, capsys):
    port = urlsplit(address).port
    with pytest.raises(SystemExit) as stop:
        main(["workbench", "--port", str(port), "--no-browser"])
    assert stop.value.code
    [line] = capsys.readouterr().err.splitlines()
    assert f"port {port}" in line and "choose another" in line


def test_a_damaged_model_is_named_before_anything_starts(tmp_path, capsys):
    (tmp_path / "cut.json").write_text('{"format":')
    with pytest.raises(SystemExit) as stop:
        main(["workbench", str(tmp_path / "cut.json"), "--no-browser"])
    assert stop.value.code
    assert "cut.json" in capsys.readouterr().err


def test_without_nicegui_the_extra_is_named(monkeypatch):
    monkeypatch.setattr(workbench, "find_spec", lambda name: None)
    with pytest.raises(ns.MissingExtraError, match=r"\[workbench\]"):
        workbench.serve()
