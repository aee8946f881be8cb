"""A web site on loopback, whose pages a test sets."""

import threading
import time
from contextlib import suppress
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def rss(*items):
    """Each item is a mapping from tag to text."""
    body = "".join(f"<item>{''.join(f'<{k}>{escape(v)}</{k}>' for k, v in item.items())}</item>" for item in items)
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>News</title>{body}</channel></rss>'


def page(text):
    paragraphs = "".join(f"<p>{escape(line)}</p>" for line in text.splitlines())
    return f'<html><body><nav><a href="/">Front page</a></nav><article>{paragraphs}</article></body></html>'


class Site(ThreadingHTTPServer):
    """`pages` maps a path to a body, to (status, headers, body), or to a function of the request that answers it."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages, self.requests, self.closing = {}, [], threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def url(self, path):
        return f"http://127.0.0.1:{self.server_port}{path}"

    def asked(self, path):
        return [request for request in self.requests if request.path == path]

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.time = time.monotonic()
        self.server.requests.append(self)
        answer = self.server.pages.get(self.path, (404, {}, ""))
        with suppress(OSError):  # the crawler hangs up on bad servers
            answer = answer(self) if callable(answer) else answer
            if answer is not None:
                self.answer(*(answer if isinstance(answer, tuple) else (200, {}, answer)))

    def answer(self, status, headers, body):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode() if isinstance(body, str) else body)

    def log_message(self, *arguments):
        pass
