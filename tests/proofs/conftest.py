import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support.proofs import ROUTES


@pytest.fixture
def root(tmp_path):
    """A project, with a folder beside it that no proof may read."""
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside" / "canary.txt").write_text("CANARY\n")
    project = tmp_path / "project"
    (project / "src" / "deep").mkdir(parents=True)
    (project / "routes.txt").write_text(ROUTES)
    (project / "package.json").write_text('{"name": "widget", "version": "2.1.0", "env": [1, 2]}\n')
    for name in ("a.py", "b.py", ".hidden.py", "deep/c.py"):
        (project / "src" / name).write_text("pass\n")
    return project


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        self.server.requests.append((self.command, self.path))
        asked = int(self.path[1:]) if self.path[1:].isdigit() else 200
        self.send_response({"/moved": 302, "/broken": 500}.get(self.path, asked))
        self.send_header("Location", "/target")
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(b'{"status": "ok"}\n' * (100_000 if self.path == "/long" else 1))

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = answer

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    """A loopback server that records its `requests`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.requests = []
        httpd.url = f"http://127.0.0.1:{httpd.server_port}"
        thread = threading.Thread(target=httpd.serve_forever, args=(0.01,))
        thread.start()
        yield httpd
        httpd.shutdown()
        thread.join()
