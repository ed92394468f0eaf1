"""What the server refuses. NiceGUI itself answers any Host and any Origin."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MOST_UPLOAD_BYTES = 10_000_000
UPLOAD_LIMIT = f"{MOST_UPLOAD_BYTES // 10**6} MB"
_FORM_BYTES = 10_000  # What the browser wraps a file in.

# Any port will do, since a tunnel may change it.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]+)?")
# The page loads nothing from elsewhere and shows in no other page. Vue needs inline and eval.
_POLICY = (
    "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
    "frame-ancestors 'none'; form-action 'none'; base-uri 'none'"
)


class Guard:
    """Stands before everything else, for HTTP and the websocket alike."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = _POLICY
            await send(message)

        refusal = None if scope["type"] == "lifespan" else _refusal(Headers(scope=scope))
        if refusal is None:
            await self.app(scope, receive, send_with_policy)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})  # Before the handshake, this is a 403.
        else:
            await refusal(scope, receive, send)


def _refusal(headers: Headers) -> PlainTextResponse | None:
    host = ",".join(headers.getlist("host")).lower()
    if not _OWN_HOST.fullmatch(host):
        return PlainTextResponse("The workbench answers only at 127.0.0.1 and localhost.", 403)
    if _is_from_another_site(headers, host):
        return PlainTextResponse("The workbench answers only its own page.", 403)
    if "transfer-encoding" in headers:
        return PlainTextResponse("An upload must state its length.", 411)
    if int(headers.get("content-length", 0)) > MOST_UPLOAD_BYTES + _FORM_BYTES:
        return PlainTextResponse(f"The limit for an upload is {UPLOAD_LIMIT}.", 413)
    return None


def _is_from_another_site(headers: Headers, host: str) -> bool:
    if any(origin != f"http://{host}" for origin in headers.getlist("origin")):
        return True
    # Another site's images and frames send no Origin. A link from it is welcome.
    is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
    return is_foreign and headers.get("sec-fetch-dest") != "document"
