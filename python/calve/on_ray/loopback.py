"""Keeps Ray's processes on this machine to its loopback interface.

Left alone, Ray finds its address by aiming a socket at a public DNS server, puts that address in
the place of 127.0.0.1, and listens there. Its API server asks the clouds' metadata services where
it runs, even with the dashboard and usage statistics off, and so does its search for TPUs.
"""

import os
from typing import Any

# For `ray.init` or a new node. With these, it looks for no GPU and no TPU.
NODE_OPTIONS: dict[str, Any] = {"num_gpus": 0, "resources": {"TPU": 0}, "include_dashboard": False}


def pin_addresses() -> None:
    """Call it before Ray is imported."""
    # Despite its name, on any system this makes the node's address 127.0.0.1.
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ["RAY_grpc_enable_http_proxy"] = "0"  # noqa: SIM112


def leave_out_services() -> None:
    """Nodes that this process starts get no API server, autoscaler or log monitor.

    Ray has no option for the first. Tasks need none of them.
    """
    from ray._private.node import Node

    for name in ("start_api_server", "start_monitor", "start_log_monitor"):
        if not hasattr(Node, name):
            raise RuntimeError("Calve cannot keep this release of Ray to the loopback interface")
        setattr(Node, name, lambda *_arguments, **_keywords: None)
