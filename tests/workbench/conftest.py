import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

COMMAND = [sys.executable, "-c", "from neuralsim.cli import main; main()", "workbench"]
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
#: Long enough for a first call to compile on a busy machine.
PATIENCE_MS = 120_000


@pytest.fixture(scope="session")
def serving(tmp_path_factory):
    """Starts the command on a free port. It must end at Ctrl-C, without a complaint or a file."""
    pytest.importorskip("nicegui")

    @contextmanager
    def serving(*arguments):
        folder = tmp_path_factory.mktemp("server")
        log = tmp_path_factory.mktemp("log") / "stderr"
        command = [*COMMAND, *map(str, arguments), "--port", "0", "--no-browser"]
        with (
            log.open("w") as errors,
            subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=errors) as server,
        ):
            try:
                address = re.search(r"http://\S+", server.stdout.readline().decode())
                assert address, log.read_text()
                yield address.group()
                server.send_signal(signal.SIGINT)
                assert server.wait(30) == 0
            finally:
                server.kill()
        assert [line for line in log.read_text().splitlines() if "compiling" not in line] == []
        assert list(folder.iterdir()) == []

    return serving


@pytest.fixture(scope="session")
def address(serving):
    with serving() as address:
        yield address


@pytest.fixture(scope="module")  # Playwright's event loop must not outlive these tests.
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("there is no chromium on the PATH")
    playwright.expect.set_options(timeout=PATIENCE_MS)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def open_tab(browser, address):
    """Opens tabs of one window. None may log an error or ask for anything from elsewhere."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    context.set_default_timeout(PATIENCE_MS)
    problems, urls = [], []
    context.on("console", lambda line: line.type == "error" and problems.append(line.text))
    context.on("weberror", lambda error: problems.append(error.error))
    context.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
    context.on("request", lambda request: urls.append(request.url))

    def open_tab(address=address):
        page = context.new_page()
        page.on("websocket", lambda socket: urls.append(socket.url))
        page.goto(address)
        page.wait_for_selector(".diagram svg")
        return page

    yield open_tab
    context.close()
    assert problems == []
    assert [url for url in urls if not re.match(r"(http|ws|blob:http)://127\.0\.0\.1:", url)] == []
