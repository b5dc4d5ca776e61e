"""Which URLs the service may call. It is asked when a webhook is made, and at each delivery."""

from collections.abc import Sequence

import httpx

from graphlabel.core.errors import InvalidInputError

_USUAL_PORTS = {"http": 80, "https": 443}


def allowed_url(url: str, hosts: Sequence[str]) -> httpx.URL:
    """The URL as the sender reads it, so that no other parser can find another host in it.

    Each of `hosts` is a name or an address, with or without a port.
    """
    try:
        parsed = httpx.URL(url)
        is_web_address = parsed.scheme in _USUAL_PORTS and bool(parsed.host)
    except (httpx.InvalidURL, ValueError):
        is_web_address = False
    if not is_web_address or not 0 <= (parsed.port or 0) < 2**16:
        raise InvalidInputError("invalid_url", "`url` must be like https://example.org/hook.")
    if parsed.userinfo:
        raise InvalidInputError(
            "invalid_url",
            "`url` may hold no user or password, as any key can list it. "
            "The receiver can check each delivery's signature instead.",
        )
    port = _USUAL_PORTS[parsed.scheme] if parsed.port is None else parsed.port
    names = [
        f"[{name}]" if ":" in name else name
        for name in (parsed.host.lower(), parsed.raw_host.decode().lower())
    ]
    if {host.lower() for host in hosts}.isdisjoint([*names, *(f"{n}:{port}" for n in names)]):
        raise InvalidInputError(
            "host_not_allowed",
            f"Webhooks may not call {names[0]} on port {port}. Whoever runs the service can add "
            "the host to GRAPHLABEL_WEBHOOK_HOSTS, for the API and the workers.",
        )
    return parsed
