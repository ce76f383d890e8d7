import time


def until(condition, seconds=120):
    """Poll until the condition gives something true, and return that. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the awaited state never came"
        time.sleep(0.05)
    return value
