"""`absalab app`."""

import os
import sys
import tomllib
from ipaddress import ip_address
from typing import Annotated, Any

import typer

from absalab.errors import AbsaError
from absalab.paths import BUNDLE


def serve(
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="By default, 8501 or the next free.")
    ] = None,
    host: Annotated[str, typer.Option(help="A loopback address.")] = "127.0.0.1",
) -> None:
    """Open the dashboard."""
    command = streamlit_command(host, port)
    os.execv(command[0], command)


def streamlit_command(host: str, port: int | None) -> list[str]:
    """Streamlit does not read our settings file, so its contents go as flags."""
    if not _is_loopback(host):
        raise AbsaError(
            f"{host!r} is not a loopback address. The dashboard has no login, so it serves only you."
        )
    options = _flatten(tomllib.loads((BUNDLE / "streamlit_config.toml").read_text(encoding="utf-8")))
    options["server.address"] = host
    options["server.allowedHosts"] = list(dict.fromkeys([*options["server.allowedHosts"], host]))
    if port:
        options["server.port"] = port
    flags = [
        f"--{name}={value}"
        for name, values in options.items()
        for value in (values if isinstance(values, list) else [values])
    ]
    return [sys.executable, "-m", "streamlit", "run", str(BUNDLE / "app" / "main.py"), *flags]


def _flatten(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in table.items():
        flat |= _flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
