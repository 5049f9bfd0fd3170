"""`absalab app`."""

import os
import runpy
import sys
import tomllib
from importlib.util import find_spec
from ipaddress import ip_address
from typing import Annotated, Any

import typer

from absalab import classroom, hardware
from absalab.cli.output import Device, note
from absalab.errors import AbsaError
from absalab.paths import BUNDLE

_EVERY_INTERFACE = ("0.0.0.0", "::")


def serve(
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="By default, 8501 or the next free port.")
    ] = None,
    host: Annotated[
        str, typer.Option(help="The address to listen on. One that other machines reach implies --classroom.")
    ] = "127.0.0.1",
    for_class: Annotated[
        bool, typer.Option("--classroom", help="Serve many visitors, who cannot change or train runs.")
    ] = False,
    device: Device = None,
) -> None:
    """Open the dashboard in a browser."""
    os.environ[hardware.DEVICE] = _checked_device(device)
    # The dashboard has no login, so whoever can reach it from elsewhere must be able to change nothing.
    for_class = for_class or classroom.is_on() or not _is_loopback(host)
    if for_class:
        note(
            "This is a classroom: it is read-only, and a visitor's files are deleted "
            f"{classroom.minutes_kept():g} minutes after they leave."
        )
        os.environ[classroom.SWITCH] = "1"
        hardware.share_freed_memory_between_threads()
    if find_spec("streamlit") is None:
        raise AbsaError("The dashboard needs Streamlit, which is not installed.")
    sys.argv = streamlit_command(host, port, for_class)
    runpy.run_module(
        "streamlit", run_name="__main__"
    )  # in this process, so that stopping it stops the server


def _checked_device(name: str | None) -> str:
    """A GPU that does not work is refused now, and not on every page."""
    wanted = hardware.wanted_device(name)
    if wanted not in ("auto", "cpu"):
        from absalab.nn.devices import choose_device

        choose_device(wanted)
    return wanted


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
    return ["streamlit", "run", str(BUNDLE / "app" / "main.py"), *flags]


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
