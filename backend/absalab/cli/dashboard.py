"""`absalab app`."""

import os
import sys
import tomllib
from ipaddress import ip_address
from typing import Annotated, Any

import typer

from absalab import classroom
from absalab.cli.output import note
from absalab.paths import BUNDLE

_EVERY_INTERFACE = ("0.0.0.0", "::")


def serve(
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="By default, 8501 or the next free.")
    ] = None,
    host: Annotated[str, typer.Option(help="Any but a loopback address makes it a classroom.")] = "127.0.0.1",
    for_class: Annotated[bool, typer.Option("--classroom", help="Read-only, for many visitors.")] = False,
) -> None:
    """Open the dashboard."""
    environment = dict(os.environ)
    # The dashboard has no login, so whoever can reach it from elsewhere must be able to change nothing.
    if for_class := for_class or classroom.is_on() or not _is_loopback(host):
        note(
            "This is a classroom: it is read-only, and a visitor's files are deleted "
            f"{classroom.minutes_kept():g} minutes after they leave."
        )
        environment |= {classroom.SWITCH: "1", "MALLOC_ARENA_MAX": "2"}  # or each thread hoards freed memory
    command = streamlit_command(host, port, for_class)
    sys.stderr.flush()
    os.execve(command[0], command, environment)


def streamlit_command(host: str, port: int | None, for_class: bool = False) -> list[str]:
    """Streamlit does not read our settings file, so its contents go as flags."""
    options = _flatten(tomllib.loads((BUNDLE / "streamlit_config.toml").read_text(encoding="utf-8")))
    options["server.address"] = host
    # On every interface, the machine may be called by any of its names.
    hosts = [] if host in _EVERY_INTERFACE else [*options["server.allowedHosts"], host]
    options["server.allowedHosts"] = list(dict.fromkeys(hosts))
    if for_class:
        options |= {
            "server.maxUploadSize": classroom.MOST_UPLOAD_MEGABYTES,
            "client.showErrorDetails": "none",
        }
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
