"""Finding and watching the processes that a test has started."""

from contextlib import suppress

import psutil

from tests.waiting import until


def child_with(argument, parent=None):
    def found():
        for child in (parent or psutil.Process()).children():
            with suppress(psutil.NoSuchProcess):
                if argument in child.cmdline():
                    return child

    return until(found)


def wait_until_gone(processes):
    def lives(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != "zombie"

    until(lambda: not any(map(lives, processes)))
