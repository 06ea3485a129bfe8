"""A real git server on loopback: `git http-backend`, behind a handler that can misbehave."""

import hashlib
import os
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_ENVIRONMENT = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}


def pin_of(files):
    """The documented digest, written without the code under test."""
    lines = [f"{hashlib.sha256(files[path]).hexdigest()}  {path}\n" for path in sorted(files)]
    return hashlib.sha256("".join(lines).encode()).hexdigest()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if server.is_private:
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="test"')
            return self.end_headers()
        path, _, query = self.path.partition("?")
        request = {
            "GIT_PROJECT_ROOT": str(server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        answer = subprocess.run(
            ["git", "http-backend"], input=body, capture_output=True, env=_ENVIRONMENT | request
        ).stdout
        head, _, content = answer.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        self.send_response(int(headers.pop("Status", "200").split()[0]))
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        if b"packfile" in content:
            server.packs.append(len(content))
            if server.halfway and len(server.packs) == 2:
                self.wfile.write(content[: len(content) // 2])
                return server.halfway()
        self.wfile.write(content)

    do_POST = do_GET

    def log_message(self, *_):
        pass


class GitServer(ThreadingHTTPServer):
    """`packs` has the size of each pack sent. `halfway` is called in the middle of the second."""

    def __init__(self, root):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.root, self.packs, self.halfway, self.is_private = root, [], None, False
        self.url = f"http://127.0.0.1:{self.server_port}/owner/data.git"
        (root / "owner").mkdir(parents=True)
        self.git("init", "--bare", "--initial-branch=main")
        self.git("config", "uploadpack.allowFilter", "true")
        self.git("config", "uploadpack.allowAnySHA1InWant", "true")

    def git(self, *arguments, given=b""):
        command = ["git", f"--git-dir={self.root}/owner/data.git", *arguments]
        done = subprocess.run(command, input=given, capture_output=True, env=_ENVIRONMENT)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def commit(self, files, links=()):
        """Add a commit that holds just these files, and return its id."""
        script = b"commit refs/heads/main\ncommitter Test <test@example.org> 0 +0000\ndata 0\n"
        script += b"from refs/heads/main^0\n" * bool(self.git("branch")) + b"deleteall\n"
        for path, content in files.items():
            mode = 120000 if path in links else 100644
            script += f"M {mode} inline {path}\ndata {len(content)}\n".encode() + content + b"\n"
        self.git("fast-import", "--quiet", given=script)
        return self.git("rev-parse", "main").decode().strip()


@contextmanager
def git_server(root):
    with GitServer(root) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
