"""A relay in front of the S3 server, which records requests and fails them as a test asks."""

import contextlib
import http.client
import re
import socket
import ssl
import threading
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from botocore.auth import S3SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from tests.harness.s3 import ACCESS_KEY, REGION, SECRET_KEY
from tests.harness.servers import HOST

PASSED_HEADERS = re.compile(r"content-(type|md5)|if-|range|x-amz-(meta|checksum|sdk-checksum)")


@dataclass
class Request:
    method: str
    path: str  # Escaped, as it was sent.
    query: dict[str, str]
    headers: dict[str, str]  # The names are in lower case.
    body: bytes

    @property
    def line(self) -> str:
        """Such as "PUT /bucket/a b?partNumber=1&uploadId=2". Rules match this."""
        query = "&".join(f"{name}={value}" for name, value in sorted(self.query.items()))
        return f"{self.method} {unquote(self.path)}{'?' if query else ''}{query}"

    @property
    def signer(self) -> tuple[str, str] | None:
        """The access key and the region of its signature."""
        found = re.search(r"Credential=([^/]+)/\d+/([^/]+)/", self.headers.get("authorization", ""))
        return (found[1], found[2]) if found else None


@dataclass
class Reply:
    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)


# Gives the reply, or None to close the connection without one.
type Action = Callable[[Request], Reply | None]


def error(status: int, code: str, headers: Mapping[str, str] = {}) -> Action:
    body = f"<Error><Code>{code}</Code><Message>The relay says no.</Message></Error>"
    return lambda _: Reply(status, body.encode(), dict(headers))


def lose_request(_: Request) -> None:
    return None


@dataclass
class Rule:
    pattern: str
    action: Action
    remaining: float


class Relay:
    """It signs each request anew, so it takes any credentials."""

    def __init__(self, upstream: str) -> None:
        self.upstream = upstream
        self.endpoint = ""
        self.requests: list[Request] = []
        self._rules: list[Rule] = []
        self._lock = threading.Lock()

    def on(self, pattern: str, action: Action, times: float = float("inf")) -> None:
        """The first rule that matches a request's line, and is not used up, handles it."""
        self._rules.append(Rule(pattern, action, times))

    def reset(self) -> None:
        self._rules.clear()
        self.requests.clear()

    def seen(self, pattern: str) -> list[Request]:
        return [request for request in self.requests if re.search(pattern, request.line)]

    def handle(self, request: Request) -> Reply | None:
        action: Action = self.forward
        with self._lock:
            self.requests.append(request)
            for rule in self._rules:
                if rule.remaining > 0 and re.search(rule.pattern, request.line):
                    rule.remaining -= 1
                    action = rule.action
                    break
        return action(request)

    def forward(self, request: Request) -> Reply:
        bucket, dot, _ = request.headers["host"].partition(".localhost")
        target = f"/{bucket}{request.path}" if dot else request.path
        target += f"?{urlencode(request.query, quote_via=quote)}" if request.query else ""
        headers = {
            name: text for name, text in request.headers.items() if PASSED_HEADERS.match(name)
        }
        signed = AWSRequest(request.method, self.upstream + target, headers, request.body)
        S3SigV4Auth(Credentials(ACCESS_KEY, SECRET_KEY), "s3", REGION).add_auth(signed)
        with contextlib.closing(http.client.HTTPConnection(urlsplit(self.upstream).netloc)) as link:
            link.request(request.method, target, request.body, dict(signed.headers))
            response = link.getresponse()
            headers = {name.lower(): text for name, text in response.getheaders()}
            headers.pop("transfer-encoding", None)
            return Reply(response.status, response.read(), headers)

    def lose_reply(self, request: Request) -> None:
        self.forward(request)

    def cut_reply(self, request: Request) -> Reply:
        reply = self.forward(request)
        return Reply(reply.status, reply.body[: len(reply.body) // 2], reply.headers)


@contextlib.contextmanager
def run_relay(upstream: str, certificates: Path | None = None) -> Iterator[Relay]:
    with serving(Relay(upstream), certificates) as relay:
        yield relay


@contextlib.contextmanager
def serving[Kind: Relay](relay: Kind, certificates: Path | None = None) -> Iterator[Kind]:
    """With a folder that `make_certificates` has filled, it speaks TLS."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def relay_request(self) -> None:
            path, _, query = self.path.partition("?")
            headers = {name.lower(): text for name, text in self.headers.items()}
            body = self.rfile.read(int(headers.get("content-length", 0)))
            parameters = dict(parse_qsl(query, keep_blank_values=True))
            reply = relay.handle(Request(self.command, path, parameters, headers, body))
            self.close_connection = reply is None or not self.send(reply)

        def send(self, reply: Reply) -> bool:
            """Returns whether the reply was whole."""
            headers = {"content-length": str(len(reply.body))} | reply.headers
            self.send_response_only(reply.status)
            for name, text in headers.items():
                self.send_header(name, text)
            self.end_headers()
            if self.command == "HEAD":
                return True
            self.wfile.write(reply.body)
            return int(headers["content-length"]) == len(reply.body)

        def handle(self) -> None:
            with contextlib.suppress(OSError):  # A client may hang up on what it no longer needs.
                super().handle()

        do_DELETE = do_GET = do_HEAD = do_POST = do_PUT = relay_request

    with ThreadingHTTPServer((HOST, 0), Handler) as server:
        server.socket.listen(socket.SOMAXCONN)
        if certificates:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificates / "server.crt", certificates / "server.key")
            server.socket = context.wrap_socket(server.socket, server_side=True)
        relay.endpoint = f"{'https' if certificates else 'http'}://{HOST}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield relay
        finally:
            server.shutdown()
