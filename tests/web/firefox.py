"""Drives Debian's Firefox, which Playwright cannot, by Mozilla's own protocol."""

import json
import shutil
import socket
import subprocess
import time

import pytest
from marionette_driver.marionette import Marionette

# Firefox must ask nobody for updates or settings: its only proxy is a port of ours that is dead.
_OFFLINE = {
    "network.proxy.type": 1,
    "network.proxy.http": "127.0.0.1",
    "network.proxy.ssl": "127.0.0.1",
}
_ERRORS = """return Services.console.getMessageArray()
    .filter((m) => m instanceof Ci.nsIScriptError && !(m.flags & (m.warningFlag | m.infoFlag)))
    .filter((m) => m.sourceName === arguments[0])
    .map((m) => m.message)"""


def errors_in_firefox(pages, folder):
    """`pages` has each address, with a selector that matches once its page is ready."""
    (profile := folder / "profile").mkdir()
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        ports = dict.fromkeys(
            ["network.proxy.http_port", "network.proxy.ssl_port"], dead.getsockname()[1]
        )
        settings = _OFFLINE | ports | {"marionette.port": 0}
        lines = [f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in settings.items()]
        (profile / "user.js").write_text("".join(lines))
        options = [
            "--headless",
            "--marionette",
            "--remote-allow-system-access",
            "--profile",
            profile,
        ]
        with subprocess.Popen([shutil.which("firefox-esr"), *options]) as firefox:
            try:
                return _visit(pages, _port(profile / "MarionetteActivePort"))
            finally:
                firefox.terminate()


def _port(file):
    for _ in range(1200):
        if file.exists() and file.read_text():
            return int(file.read_text())
        time.sleep(0.1)
    pytest.fail("Firefox did not start")


def _visit(pages, port):
    client = Marionette("127.0.0.1", port)
    client.start_session()
    client.timeout.implicit = 60
    errors = []
    for address, ready in pages.items():
        client.navigate(address)
        client.find_element("css selector", ready)
        with client.using_context("chrome"):
            errors += client.execute_script(_ERRORS, [address])
    client.delete_session()
    return errors
