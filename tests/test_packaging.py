import re
import shutil
import subprocess
import sys
from pathlib import Path

import httpx

from tests.support.server import Server

CHECKOUT = Path(__file__).parent.parent


def committed_copy(folder):
    """The working tree as a new repository, so that edits are tested before they are committed."""
    built = shutil.ignore_patterns("node_modules", "static", "__pycache__")
    for name in ("server", "hashing", "webui"):
        shutil.copytree(CHECKOUT / name, folder / name, ignore=built)
    for name in ("pyproject.toml", "hatch_build.py", "README.md", ".gitignore"):
        shutil.copy(CHECKOUT / name, folder)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message", "Copy"]):
        subprocess.run([*git, *step], check=True, capture_output=True)
    return folder


def test_an_install_from_git_serves_its_own_ui_and_migrations(tmp_path):
    """pip builds a wheel and installs it, as it does for a user."""
    source = f"git+{committed_copy(tmp_path / 'copy').as_uri()}"
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"]
    subprocess.run([*install, "--target", tmp_path / "site", source], check=True)
    env = {"PYTHONPATH": str(tmp_path / "site")}
    where = [sys.executable, "-c", "import nearplane; print(nearplane.__file__)"]
    assert subprocess.check_output(where, env=env, text=True).startswith(str(tmp_path))

    with (
        Server(tmp_path / "data", env=env) as server,
        httpx.Client(base_url=server.url, trust_env=False) as site,
    ):
        assert server.api.call("POST", "/projects", {"name": "first"})["labels"] == ["important"]
        for page in ("/", "/projects/1", "/docs"):
            links = re.findall(r'(?:src|href)="(?!data:)([^"]+)"', site.get(page).text)
            assert any(link.endswith(".js") for link in links)
            for link in links:
                assert link.startswith("/"), "nothing may come from another host"
                assert "html" not in site.get(link).raise_for_status().headers["content-type"]
