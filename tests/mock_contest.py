"""A stand-in for a contest's server, or for whatever answers in its place."""

import contextlib
import email.policy
import hashlib
import json
import socket
import struct
import threading
from email.parser import BytesParser
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import NamedTuple

RECEIPT = {
    **dict.fromkeys(["outcome", "standing", "score", "failures", "build_log"]),
    **{"id": "s1", "received": "2027-03-15T17:00:00+01:00", "state": "queued", "place": 1},
    **{"counts": False, "results": [], "secret": [], "left": 3},
}


class Upload(NamedTuple):
    name: str
    content: bytes
    fields: dict


class Visit(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.visits.append(self)
        self.server.answers[self.command](self)

    do_GET = do_POST  # noqa: N815

    def log_message(self, *_):
        pass

    def read(self):
        return self.rfile.read(int(self.headers.get("Content-Length", 0)))

    def reply(self, status, body, **headers):
        body = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def reset(self):
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.connection.close()

    def store(self):
        """Keep the upload, and return its receipt."""
        head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        form = BytesParser(policy=email.policy.HTTP).parsebytes(head + self.read())
        parts = {p.get_param("name", header="Content-Disposition"): p for p in form.iter_parts()}
        fields = {name: part.get_payload(decode=True) for name, part in parts.items()}
        upload = Upload(parts["file"].get_filename(), fields.pop("file"), fields)
        self.server.uploads.append(upload)
        self.server.receipt = RECEIPT | {
            "file": upload.name,
            "sha256": hashlib.sha256(upload.content).hexdigest(),
            "practice": fields.get("practice") == b"true",
        }
        return self.server.receipt


def answering(status, body="<html>", **headers):
    def answer(visit):
        visit.read()
        visit.reply(status, body, **headers)

    return answer


def accepting(**changes):
    return lambda visit: visit.reply(202, visit.store() | changes)


@contextlib.contextmanager
def listening(server):
    with server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def mock_contest():
    """Its `answers` say what it does for each method. At first it accepts every upload."""
    server = HTTPServer(("127.0.0.1", 0), Visit)
    server.url = f"http://127.0.0.1:{server.server_port}/"
    server.visits, server.uploads = [], []
    server.answers = {"POST": accepting(), "GET": answering(200, [])}
    return listening(server)
