import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from corecast.sources import pinned, web


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server.site
        site.requests.append(SimpleNamespace(path=self.path, at=time.time(), headers=self.headers))
        body = site.pages.get(self.path)
        fault = site.faults[self.path].pop(0) if site.faults.get(self.path) else {}
        if callable(fault):
            return fault()
        body = fault.get("body", body)
        self.send_response(fault.get("status", 404 if body is None else 200))
        body = body.encode() if isinstance(body, str) else body or b""
        headers = {"Content-Length": len(body), **fault.get("headers", {})}
        for name, value in headers.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        if not fault and self.path in site.pages:
            site.delivered.append(self.path)
        self.wfile.write(body[: fault.get("cut")])

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def _only_loopback(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(web, "RETRY_WAITS_S", (0, 0, 0))
    monkeypatch.setattr(pinned, "DELAY_S", 0)


@pytest.fixture
def no_mirror(monkeypatch):
    monkeypatch.delenv("CORECAST_MIRROR", raising=False)


@pytest.fixture
def serve():
    """Starts web sites on loopback. `faults` lists, by path, the answers before the right one."""
    servers = []

    def start():
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        url = f"http://127.0.0.1:{server.server_port}"
        server.site = SimpleNamespace(url=url, pages={}, faults={}, requests=[], delivered=[])
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        servers.append(server)
        return server.site

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def site(serve):
    return serve()


@pytest.fixture
def unreachable():
    """The URL of a port that is ours and takes no connection."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


@pytest.fixture
def publish(site):
    """Puts synthetic results on the site, and returns the URL of their index page.

    Each result is (day as YYYYMMDD, system, section title, content).
    """

    def put(results):
        page = "<html><h1>Synthetic results</h1>"
        for number, (day, system, section, content) in enumerate(results):
            link = f"res2020q1/cpu2017-{day}-{number:05}"
            site.pages[f"/results/{link}.csv"] = content
            page += (
                f'<h2>{section}</h2><table><tr><td class="hw_model">{system}<br/><span>'
                f'<a href="{link}.html">HTML</a> | <a href="{link}.csv">CSV</a></span></td></table>'
            )
        site.pages["/results/index.html"] = f"{page}</html>"
        return f"{site.url}/results/index.html"

    return put
