"""Keeps fetches away from this machine and its networks.

The check sits where a connection is made, and the address that was checked is the one dialled.
So it holds after a redirect, for any spelling of an address, and when DNS changes its answer.
"""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

import httpcore

from nearplane.errors import ForbiddenError

Network = IPv4Network | IPv6Network
Resolver = Callable[[str, int], Awaitable[list[str]]]

_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
# Python calls these global: two addresses of the IETF's own block, and Azure's machine service.
_NOT_PUBLIC = (IPv4Network("192.0.0.0/24"), IPv4Network("168.63.129.16/32"))


def is_allowed(text: str, allowed: Sequence[Network]) -> bool:
    address = _unwrapped(ip_address(text))
    return any(address in network for network in allowed) or _is_public(address)


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """The IPv4 address that an IPv6 one stands for, if it does."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        return address in _GLOBAL_UNICAST and address.is_global
    special = address.is_multicast or any(address in network for network in _NOT_PUBLIC)
    return address.is_global and not special


async def look_up(host: str, port: int) -> list[str]:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except OSError, UnicodeError:
        raise httpcore.ConnectError(f"the host {host} is not known") from None
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


class GuardedNetwork(httpcore.AsyncNetworkBackend):
    def __init__(
        self,
        allowed: Sequence[Network],
        resolve: Resolver = look_up,
        network: httpcore.AsyncNetworkBackend | None = None,
    ) -> None:
        self._allowed, self._resolve = allowed, resolve
        self._network = network or httpcore.AnyIOBackend()

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[httpcore.SOCKET_OPTION] | None = None,
    ) -> httpcore.AsyncNetworkStream:
        found = await self._resolve(host, port)
        addresses = [address for address in found if is_allowed(address, self._allowed)]
        if not addresses:
            raise ForbiddenError(
                f"{host} is at a private or link-local address, which is not fetched from. "
                "The operator can allow its network with NEARPLANE_ALLOW_NETWORKS."
            )
        for address in addresses[:-1]:
            with suppress(httpcore.ConnectError, httpcore.ConnectTimeout):
                return await self._network.connect_tcp(address, port, timeout)
        return await self._network.connect_tcp(addresses[-1], port, timeout)
