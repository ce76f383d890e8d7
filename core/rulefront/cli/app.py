"""`rulefront app`."""

import os
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

import rulefront
from rulefront.errors import InputError


def serve(arguments: Namespace) -> int:
    package = Path(rulefront.__file__).parent
    # A wheel carries the pages inside the package; a checkout has them at its top.
    script = package / "_app" / "app.py" if (package / "_app").is_dir() else package.parents[1] / "app.py"
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(script), f"--server.address={arguments.address}"]
    if arguments.port is not None:
        if not 0 < arguments.port < 2**16:
            raise InputError(f"The port must be from 1 to 65535, not {arguments.port}.")
        command.append(f"--server.port={arguments.port}")
    if arguments.no_browser:
        command.append("--server.headless=true")
    if os.name == "posix":
        # Become the server, so that a signal sent to this command reaches it.
        os.execv(sys.executable, command)
    return subprocess.call(command)
