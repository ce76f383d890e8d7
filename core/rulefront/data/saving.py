"""Writing a file so that a failure leaves the old one whole."""

import os
import secrets
import shutil
from collections.abc import Iterable
from pathlib import Path


def replace_file(path: str | os.PathLike[str], content: str | bytes | Iterable[bytes]) -> None:
    """The new content takes the file's place only once all of it is on the disk. Text is written as UTF-8."""
    content = content.encode() if isinstance(content, str) else content
    pieces = [content] if isinstance(content, bytes) else content
    if Path(path).exists() and not Path(path).is_file():
        # A pipe or a device, such as /dev/stdout, is written to and not replaced.
        with Path(path).open("wb") as file:
            file.writelines(pieces)
        return
    target = Path(path).resolve()
    draft = target.with_name(f".rulefront-{secrets.token_hex(6)}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                # A rename would get past a file's own write protection.
                target.open("ab").close()
                shutil.copymode(target, draft)
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def same_file(path: str | os.PathLike[str], others: Iterable[str | os.PathLike[str]]) -> bool:
    """Whether one of the others is this very file, under any name or link."""
    return Path(path).is_file() and any(Path(other).is_file() and Path(path).samefile(other) for other in others)
