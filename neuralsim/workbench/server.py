"""Starting the server."""

import os
import socket
import threading
import webbrowser
from contextlib import suppress
from copy import deepcopy

import uvicorn
from fastapi import FastAPI
from nicegui import app, ui

from neuralsim import checks
from neuralsim.errors import SettingError
from neuralsim.networks.network import NeuralNetwork
from neuralsim.workbench import page, style
from neuralsim.workbench.guards import Guard

HOST, USUAL_PORT = "127.0.0.1", 8080


def run(net: NeuralNetwork | None, port: int | None, browser: bool) -> None:
    if net is not None:
        checks.instance("net", net, NeuralNetwork)
    listener = _listen(port)
    address = f"http://{HOST}:{listener.getsockname()[1]}"

    @ui.page("/")
    async def index() -> None:
        await page.build(lambda: deepcopy(net))

    def announce() -> None:
        print(f"The workbench is at {address} (Ctrl-C stops it)", flush=True)
        if browser:  # A text browser would not return until it was closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    app.on_startup(announce)
    app.config.quasar_config["ripple"] = False
    site = FastAPI(openapi_url=None)
    ui.run_with(
        site,
        title="neuralsim workbench",
        favicon=style.ICON,
        language="en-US",
        tailwind=False,
        binding_refresh_interval=None,
        reconnect_timeout=30,
        gzip_middleware_factory=None,
    )
    config = uvicorn.Config(
        Guard(site), log_level="warning", proxy_headers=False, timeout_graceful_shutdown=2
    )
    with listener, suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server((HOST, USUAL_PORT))
    port = checks.whole("port", port or 0, least=0)
    checks.within("port", port, 0, 65535)
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        reason = os.strerror(error.errno or 0).lower()
        raise SettingError(f"cannot listen on port {port}: {reason}; choose another") from None
