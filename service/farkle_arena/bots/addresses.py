"""Where bots may be. The API applies the policy at registration, and workers as each socket opens."""

import socket
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network

ZONES = ("public", "loopback", "private")
LOCAL = "local"  # Stands for `loopback`, but only for a URL that was given from the arena's own machine.
_WORDS = (*ZONES, LOCAL)


def _networks(*ranges: str) -> tuple[Network, ...]:
    return tuple(ip_network(text) for text in ranges)


_PRIVATE = _networks("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "fc00::/7")
_UNICAST_V6 = ip_network("2000::/3")
_IN_NO_ZONE = _networks(
    # Clouds' metadata services that lie outside the link-local range.
    "100.100.100.200/32",
    "168.63.129.16/32",
    "fd00:ec2::/32",
    "fd20:ce::254/128",
    # Special ranges that some versions of `ipaddress` call global; several tunnel to any IPv4 address.
    "192.0.0.0/24",
    "192.88.99.0/24",
    "2001::/23",
    "2002::/16",
    "3fff::/20",
)


def zone_of(address: Address) -> str | None:
    """`public`, `loopback`, `private`, or None for an address that only its own CIDR range allows."""
    if any(address in network for network in _IN_NO_ZONE):
        return None
    if address.is_loopback:
        return "loopback"
    if any(address in network for network in _PRIVATE):
        return "private"
    unicast = address in _UNICAST_V6 if address.version == 6 else not address.is_multicast
    return "public" if unicast and address.is_global else None


@dataclass(frozen=True)
class BotNetworks:
    zones: frozenset[str] = frozenset({"public"})
    ranges: tuple[Network, ...] = ()

    @classmethod
    def parse(cls, text: str) -> "BotNetworks":
        """From a list such as `public, 10.1.0.0/16`."""
        words = text.lower().replace(",", " ").split()
        try:
            ranges = tuple(ip_network(word, strict=False) for word in words if word not in _WORDS)
        except ValueError as error:
            raise ValueError(f"takes {', '.join(_WORDS)} and CIDR ranges; {error}") from None
        return cls(frozenset(words).intersection(_WORDS), ranges)

    def for_url(self, given_locally: bool) -> "BotNetworks":
        """Where one bot's URL may lead. `local` allows nothing until this turns it into `loopback`."""
        if given_locally and LOCAL in self.zones:
            return BotNetworks(self.zones - {LOCAL} | {"loopback"}, self.ranges)
        return self

    def allows(self, host: str) -> bool:
        """Whether a socket may open to this IP address."""
        try:
            address = ip_address(host)
        except ValueError:
            return False
        if isinstance(address, IPv6Address) and address.ipv4_mapped:
            address = address.ipv4_mapped
        return zone_of(address) in self.zones or any(address in network for network in self.ranges)

    def __str__(self) -> str:
        return ", ".join([*sorted(self.zones), *map(str, self.ranges)])


ANYWHERE = BotNetworks(ranges=_networks("0.0.0.0/0", "::/0"))


def is_loopback(host: str) -> bool:
    """Whether a name or an IP address always means this machine. It asks no resolver."""
    return _is_localhost(host) or BotNetworks(frozenset({"loopback"})).allows(host)


def _is_localhost(host: str) -> bool:
    return host.lower().rstrip(".").rpartition(".")[2] == "localhost"


def look_up(host: str) -> list[str]:
    """A host's IP addresses, or none. It takes as long as the system's resolver does."""
    if _is_localhost(host):
        return ["127.0.0.1", "::1"]  # As libcurl has it, whatever the resolver says.
    try:
        return [str(entry[4][0]) for entry in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
    except (OSError, UnicodeError):
        return []
