"""The command line. Each command's module loads only when it is called, to keep the start quick."""

import gc
import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from importlib import import_module

from rulefront.cli.arguments import build_parser
from rulefront.errors import InputError


@contextmanager
def _uncollected() -> Iterator[None]:
    """Libraries leave no garbage, so the collector is kept off them: while they load, and from then on."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    # Output that is piped or saved must not depend on the console's code page.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        # As a program of its own, `compare` forks its workers once it has loaded the libraries.
        arguments.forks = argv is None and sys.platform == "linux" and arguments.command == "compare"
        if arguments.starts_workers and not arguments.forks:
            import_module("rulefront.runs.executors").warm_up()
        with _uncollected() if argv is None else nullcontext():
            command = import_module(f"rulefront.cli.commands.{arguments.command}")
        status = getattr(command, arguments.function)(arguments) or 0
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (InputError, OSError) as error:
        cause = f'"{error.filename}": {error.strerror}.' if isinstance(error, OSError) and error.filename else error
        print(f"rulefront: {cause}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
