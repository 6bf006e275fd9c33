"""Paths as users see them."""

import os


def shown_path(path: str, base: str = os.curdir) -> str:
    """Relative to `base`, with `/`."""
    try:
        return os.path.relpath(path, base).replace(os.sep, "/")
    except ValueError:  # On another Windows drive.
        return path.replace(os.sep, "/")
