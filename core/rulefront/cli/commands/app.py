"""`rulefront app`."""

import os
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

import rulefront
from rulefront.errors import InputError

_EVERY_INTERFACE = ("0.0.0.0", "::", "")


def main(arguments: Namespace) -> int:
    package = Path(rulefront.__file__).parent
    # A wheel carries the pages inside the package; a checkout has them at its top.
    script = package / "_app" / "app.py" if (package / "_app").is_dir() else package.parents[1] / "app.py"
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(script), f"--server.address={arguments.address}"]
    if arguments.port is not None:
        if not 0 < arguments.port < 2**16:
            raise InputError(f"The port must be from 1 to 65535, not {arguments.port}.")
        command.append(f"--server.port={arguments.port}")
    if arguments.address in _EVERY_INTERFACE and "STREAMLIT_BROWSER_SERVER_ADDRESS" not in os.environ:
        # Otherwise Streamlit asks a web service for this machine's public address, only to print it.
        command.append("--browser.serverAddress=localhost")
    if arguments.no_browser:
        command.append("--server.headless=true")
    if os.name == "posix":
        # Become the server, so that a signal sent to this command reaches it.
        os.execv(sys.executable, command)
    return subprocess.call(command)
