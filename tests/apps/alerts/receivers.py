"""A web server and a mail server on loopback, which keep what they are sent."""

import time
from contextlib import contextmanager, suppress
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import Thread


@contextmanager
def serving(handler, tls=None):
    with ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.got, server.answers, server.port = [], [], server.server_address[1]
        Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.got.append((self.path, self.headers, body))
        self.send_response(self.server.answers.pop(0) if self.server.answers else 204)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    do_GET = do_POST  # noqa: N815

    def log_message(self, *_):
        pass


class Dawdler(StreamRequestHandler):
    def handle(self):
        with suppress(OSError):
            for letter in b"HTTP/1.1 200 OK\r\n\r\n":
                time.sleep(0.1)
                self.wfile.write(bytes([letter]))


class Mail(StreamRequestHandler):
    def handle(self):
        self.wfile.write(
            b"%d Ready\r\n" % (self.server.answers.pop() if self.server.answers else 220)
        )
        for command in self.rfile:
            if command.upper().startswith(b"DATA"):
                self.wfile.write(b"354 Go on\r\n")
                text = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.got.append(message_from_bytes(text, policy=policy.default))
            self.wfile.write(
                b"221 Bye\r\n" if command.upper().startswith(b"QUIT") else b"250 OK\r\n"
            )
