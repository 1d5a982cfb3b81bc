"""No Docker engine is needed: Compose itself reads the file."""

import json
import subprocess
from pathlib import Path

import pytest

from nearplane.settings import Settings
from tests.support.s3 import find_tool
from tests.support.server import run_cli

FILE = Path(__file__).parents[2] / "docker-compose.yml"
SECRETS = {"POSTGRES_PASSWORD": "p@ss:/word", "S3_SECRET": "0123abcd"}


def config(env):
    compose = find_tool("docker-compose") or pytest.skip("Docker Compose is not installed")
    command = [compose, "--env-file", "/dev/null", "--file", FILE, "config", "--format", "json"]
    return subprocess.run(command, env=env, capture_output=True, text=True)


@pytest.mark.parametrize("name", SECRETS)
def test_no_secret_has_a_default(name):
    refused = config({**SECRETS, name: ""})
    assert (refused.returncode != 0, name in refused.stderr) == (True, True)


def test_each_service_has_a_check_and_a_volume_and_only_the_api_is_reachable():
    services = json.loads(config(SECRETS).stdout)["services"]
    assert set(services) == {"api", "worker", "postgres", "s3"}
    for service in services.values():
        assert service["healthcheck"]["test"]
        assert service["volumes"][0]["type"] == "volume"
    ports = [
        (name, port["host_ip"]) for name in services for port in services[name].get("ports", [])
    ]
    assert ports == [("api", "127.0.0.1")]


@pytest.mark.parametrize("name", ["api", "worker"])
def test_nearplane_takes_the_commands_and_settings(name, monkeypatch):
    service = json.loads(config(SECRETS).stdout)["services"][name]
    assert run_cli(*service["command"][1:], "--help").returncode == 0
    for variable, value in service["environment"].items():
        monkeypatch.setenv(variable, value)
    settings = Settings()
    assert (settings.is_on_sqlite, settings.storage_url) == (False, "s3://nearplane")
    assert settings.storage_options["secret_access_key"].get_secret_value() == SECRETS["S3_SECRET"]
