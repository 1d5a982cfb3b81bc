import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from nearplane.commands.targets import media_paths
from nearplane.errors import NotFoundError
from nearplane.settings import Settings
from nearplane.store import is_installed


@contextmanager
def without_root():
    """Root may enter any folder."""
    own = os.geteuid()
    os.seteuid(own or 65534)
    try:
        yield
    finally:
        os.seteuid(own)


def test_a_forbidden_path_is_not_called_missing():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with pytest.raises(NotFoundError, match="does not exist"):
            media_paths([folder / "a.jpg"])
        settings = Settings(data=folder)
        assert not is_installed(settings)
        folder.chmod(0)
        with without_root():
            with pytest.raises(PermissionError):
                media_paths([folder / "a.jpg"])
            with pytest.raises(PermissionError):
                is_installed(settings)
