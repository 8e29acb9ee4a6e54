"""What a service puts in front of a REST catalog: a prefix, pages, logins and keys for S3."""

import hashlib
import itertools
import json
import math
import re
import time
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode

from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from tests.harness.rest import RestCatalog
from tests.s3.relay import Relay, Reply, Request

CLIENT_ID = "the-client"
CLIENT_SECRET = "hush+&=/ hush:hush"
# Before the server's own token, so that a client must escape it.
PAGE_MARK = "next +/=&"
ABOUT_A_TABLE = re.compile(r"/tables(/[^/]+)?$")


def json_reply(body: object, status: int = 200) -> Reply:
    return _reply_of(status, json.dumps(body).encode())


def _reply_of(status: int, text: bytes) -> Reply:
    """With its length, so that a client can tell when it is cut."""
    headers = {"content-type": "application/json", "content-length": str(len(text))}
    return Reply(status, text, headers)


def api_error(status: int, kind: str = "TestException", message: str = "As asked.") -> Reply:
    return json_reply({"error": {"message": message, "type": kind, "code": status}}, status)


class Gateway(Relay):
    """It starts as a plain relay. Each attribute turns one thing on."""

    def __init__(self, catalog: RestCatalog) -> None:
        super().__init__(catalog.uri)
        self.catalog = catalog
        # Before "/v1", and after it.
        self.base = ""
        self.prefix = ""
        self.defaults: dict[str, str] = {}
        self.overrides: dict[str, str] = {}
        # A pattern for the endpoints that it does not list.
        self.hides = "^$"
        self.page_size = 0
        # The tokens that it takes, each with its time of expiry. With None, it needs none.
        self.tokens: dict[str, float] | None = None
        self.token_seconds = 3600
        self.refusal_status = 401
        # The service, the region and the keys of the signature that it needs.
        self.signature: tuple[str, str, Credentials] | None = None
        # Given a table's location, the members to add to a reply about it.
        self.vend: Callable[[str], Mapping[str, Any]] | None = None
        self._numbers = itertools.count(1)

    def forward(self, request: Request) -> Reply:
        if self.signature and not self._is_signed(request, *self.signature):
            return json_reply({"message": "The signature does not match."}, 403)
        if request.path.endswith("/tokens"):
            return self._issue_token(request)
        if self.tokens is not None and not self._is_valid(token := self._token_of(request)):
            return api_error(self.refusal_status, "NotAuthorizedException", f"Not {token}.")
        if request.path == f"{self.base}/v1/config":
            return self._configuration()
        root = f"{self.base}/v1/{self.prefix}".rstrip("/")
        if not request.path.startswith(f"{root}/"):
            return Reply(404, b"<html>No such page.</html>")
        return self._call(request, "/v1" + request.path.removeprefix(root))

    def _call(self, request: Request, path: str) -> Reply:
        query = dict(request.query)
        if "pageToken" in query:
            assert not query["pageToken"] or query["pageToken"].startswith(PAGE_MARK)
            query["pageToken"] = query["pageToken"].removeprefix(PAGE_MARK)
            query |= {"pageSize": str(self.page_size)} if self.page_size else {}
        table_path = path.removesuffix("/credentials")
        target = f"{table_path}?{urlencode(query)}" if query else table_path
        status, text = self.catalog.send(request.method, target, request.body)
        if status != 200:
            return _reply_of(status, text)
        body = json.loads(text)
        if body.get("next-page-token"):
            body["next-page-token"] = PAGE_MARK + body["next-page-token"]
        if self.vend and "metadata" in body and ABOUT_A_TABLE.search(table_path):
            vended = self.vend(body["metadata"]["location"])
            only_keys = {"storage-credentials": vended.get("storage-credentials")}
            body = body | vended if table_path == path else only_keys
        return json_reply(body)

    def _configuration(self) -> Reply:
        body = self.catalog.get("config")
        body["defaults"] |= self.defaults
        body["overrides"] |= self.overrides | ({"prefix": self.prefix} if self.prefix else {})
        body["endpoints"] = [name for name in body["endpoints"] if not re.search(self.hides, name)]
        return json_reply(body)

    def _issue_token(self, request: Request) -> Reply:
        form = dict(parse_qsl(request.body.decode()))
        if form["grant_type"] == "client_credentials":
            is_known = (form.get("client_id"), form["client_secret"]) == (CLIENT_ID, CLIENT_SECRET)
        else:
            is_known = self._is_valid(form["subject_token"])
        if not is_known:
            description = f"Not {request.body.decode()}, nor {form.get('client_secret')}."
            return json_reply({"error": "invalid_client", "error_description": description}, 401)
        assert self.tokens is not None
        token = f"issued-{next(self._numbers)}"
        self.tokens[token] = time.time() + self.token_seconds
        lifetime = {"expires_in": self.token_seconds}
        return json_reply({"access_token": token, "token_type": "bearer", **lifetime})

    def _token_of(self, request: Request) -> str:
        name = "original-authorization" if self.signature else "authorization"
        return request.headers.get(name, "").removeprefix("Bearer ")

    def _is_valid(self, token: str) -> bool:
        return time.time() < (self.tokens or {}).get(token, -math.inf)

    def _is_signed(self, request: Request, service: str, region: str, keys: Credentials) -> bool:
        """Signs it again with botocore."""
        pattern = rf"Credential={keys.access_key}/\d+/{region}/{service}/aws4_request, "
        pattern += r"SignedHeaders=(\S+), Signature=(\w+)"
        found = re.search(pattern, request.headers.get("authorization", ""))
        if not found or request.headers.get("x-amz-security-token") != keys.token:
            return False
        url = f"{self.endpoint}{request.path}?{urlencode(request.query, quote_via=quote)}"
        headers = {name: request.headers[name] for name in found[1].split(";")}
        copy = AWSRequest(request.method, url, headers, request.body)
        copy.context["timestamp"] = request.headers["x-amz-date"]
        signer = SigV4Auth(keys, service, region)
        digest = hashlib.sha256(request.body).hexdigest()
        if headers.get("x-amz-content-sha256", digest) != digest:
            return False
        text = signer.string_to_sign(copy, signer.canonical_request(copy))
        return bool(signer.signature(text, copy) == found[2])
