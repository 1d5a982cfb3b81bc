"""Which names the server answers to.

A page on evil.example can point that name at this server, and then call it as its own site.
Such a request carries that name as its `Host`. It takes a name in the public DNS, so IP addresses
and the names that only a local network resolves are always allowed.
"""

import logging
import re
import socket
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

from nearplane.settings import Settings

_HOST = re.compile(r"(?:\[[0-9a-f:.]+\]|(?P<name>[\w.-]{1,253}?)\.?)(?::(?P<port>\d{1,5}))?", re.A)
_IPV4 = re.compile(r"\d+\.\d+\.\d+\.\d+")
# Reserved by RFC 6761, RFC 6762, RFC 8375 and ICANN, or used by home routers and never delegated.
_LOCAL = ("*.localhost", "*.local", "*.home.arpa", "*.internal", "*.lan", "*.localdomain")
_MAX_PORT = 65535
_MOST_LOGGED = 20
_log = logging.getLogger("nearplane.api")


class Hosts:
    def __init__(self, settings: Settings) -> None:
        own = (settings.host, socket.gethostname(), urlsplit(settings.public_url or "").hostname)
        names = (*_LOCAL, *own, *settings.allowed_hosts)
        self._patterns = [name.lower().removesuffix(".") for name in names if name]
        self._logged: set[str] = set()

    def refusal(self, header: str) -> str | None:
        """Why a request with this `Host` is not served. No browser leaves the header out."""
        if not header:
            return None
        parts = _HOST.fullmatch(header.lower())
        if parts is None or int(parts["port"] or 0) > _MAX_PORT:
            return "The Host header is not a name or an address"
        name = parts["name"]
        if name is None or "." not in name or _IPV4.fullmatch(name):
            return None
        if any(fnmatchcase(name, pattern) for pattern in self._patterns):
            return None
        refusal = (
            f"This server does not answer to the name {name}. If that is its name, start it with "
            f"NEARPLANE_ALLOWED_HOSTS='[\"{name}\"]'. Its IP address always works."
        )
        if name not in self._logged and len(self._logged) < _MOST_LOGGED:
            self._logged.add(name)
            _log.warning("%s", refusal)
        return refusal
