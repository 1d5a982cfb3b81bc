"""The names here stand only in a header: nothing connects to them."""

import pytest

from nearplane.settings import Settings
from nearplane.web.hosts import Hosts

LOCAL = "localhost:8000 127.0.0.1 [::1]:8000 192.168.1.5:80 api:8000 Lab_PC.local. a.localhost"
FOREIGN = "evil.example localhost.evil.example 127.0.0.1.evil.example evil.example.:80 a.notlocal"
MALFORMED = ["localhost:x", "localhost:99999", "localhost@evil.example", "localhost/a", "[::1", "é"]


def test_local_names_and_addresses_need_no_setting():
    hosts = Hosts(Settings())
    assert [name for name in LOCAL.split() if hosts.refusal(name)] == []
    assert [name for name in FOREIGN.split() + MALFORMED if not hosts.refusal(name)] == []


@pytest.mark.parametrize(
    "setting",
    [
        {"allowed_hosts": ["Label.Example.com"]},
        {"allowed_hosts": ["*.example.com"]},
        {"public_url": "https://label.example.com:8443/"},
        {"host": "label.example.com"},
    ],
)
def test_a_setting_allows_a_name(setting):
    hosts = Hosts(Settings(**setting))
    assert hosts.refusal("label.example.com:8443") is None
    assert hosts.refusal("label.example.com.evil.example")


def test_a_refusal_names_the_setting_and_spares_the_health_checks(server):
    def get(path):
        return server.api.get(server.url + path, headers={"Host": "lab.example.org:8000"})

    for path in ("/", "/api/v1/projects", "/metrics"):
        assert get(path).status_code == 400
        assert "NEARPLANE_ALLOWED_HOSTS='[\"lab.example.org\"]'" in get(path).json()["detail"]
    assert [get(path).status_code for path in ("/healthz", "/readyz")] == [200, 200]
    assert server.output.count("does not answer to the name lab.example.org") == 1


@pytest.mark.parametrize("path", ["/", "/docs", "/api/v1/projects", "/api/v1/nothing", "/a%00"])
def test_every_reply_carries_the_policy(server, path):
    reply = server.api.get(server.url + path)
    rules = dict(
        rule.split(" ", 1) for rule in reply.headers["content-security-policy"].split("; ")
    )
    assert reply.status_code < 500
    assert rules.get("script-src", rules["default-src"]) == "'self'"
    assert rules["frame-ancestors"] == rules["object-src"] == rules["base-uri"] == "'none'"
    assert reply.headers["x-content-type-options"] == "nosniff"
