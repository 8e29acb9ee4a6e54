"""One node of a Ray cluster on loopback: `python -m tests.harness.ray_node FOLDER CPUS [HEAD]`.

It prints the cluster's address, and runs until its standard input ends.
"""

import sys
from typing import Any

from tests.harness.calve import ROOT

sys.path.insert(0, str(ROOT / "python"))

from calve.on_ray import loopback

SETTINGS = {
    # Or else other tests starve the tasks.
    "worker_niceness": 0,
    # A dead node is noticed in seconds, and a busy one is not taken for dead.
    "health_check_initial_delay_ms": 0,
    "health_check_period_ms": 500,
    "health_check_failure_threshold": 3,
}


def run_node(folder: str, cpus: str, head: str | None = None) -> None:
    loopback.pin_addresses()
    from ray._private.node import Node
    from ray._private.parameter import RayParams

    loopback.leave_out_services()
    role: dict[str, Any] = (
        {"gcs_address": head, "node_manager_port": 0} if head else {"_system_config": SETTINGS}
    )
    parameters = RayParams(
        num_cpus=int(cpus),
        object_store_memory=100 << 20,
        min_worker_port=0,
        max_worker_port=0,
        temp_dir=folder,
        **loopback.NODE_OPTIONS,
        **role,
    )
    node = Node(parameters, head=head is None)
    print(node.gcs_address, flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    run_node(*sys.argv[1:])
