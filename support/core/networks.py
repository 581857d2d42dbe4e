"""Where a request comes from, as limits count it. The server has already heeded a trusted proxy."""

from ipaddress import IPv6Address, ip_address, ip_network

from django.http import HttpRequest


def network_of(address: str) -> str:
    """An IPv4 address, or an IPv6 /64, since one household has all of that. Blank for anything else."""
    try:
        parsed = ip_address(address)
    except ValueError:
        return ""
    if isinstance(parsed, IPv6Address):
        return str(parsed.ipv4_mapped or ip_network((int(parsed), 64), strict=False))
    return str(parsed)


def client_network(request: HttpRequest) -> str:
    return network_of(request.META.get("REMOTE_ADDR", ""))
