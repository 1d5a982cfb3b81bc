import re
import subprocess
import sys
from pathlib import Path

import httpx

from tests.support.server import Server

CHECKOUT = Path(__file__).parent.parent


def test_an_install_from_git_serves_its_own_ui_and_migrations(tmp_path):
    """pip builds a wheel of the last commit and installs it, as it does for a user."""
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"]
    subprocess.run(
        [*install, "--target", tmp_path / "site", f"git+{CHECKOUT.as_uri()}"], check=True
    )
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
