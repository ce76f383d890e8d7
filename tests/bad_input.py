"""Files that cannot be trained on, with words that the refusal must hold."""

import pytest

BAD_FILES = [
    pytest.param(b"", "empty", id="empty"),
    pytest.param(b"x,outcome\n" + b"".join(b"%d,yes\n" % (n % 7) for n in range(30)), "one class", id="one class"),
    pytest.param(
        b"x,price\n" + b"".join(b"%d,%.2fe60\n" % (n % 7, n * 1.37) for n in range(60)), "the limit", id="vast"
    ),
]
