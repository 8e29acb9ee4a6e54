"""The process through which an engine uses Ray. It looks into no task and no result.

From the engine                    To the engine
                                   started
measure                            capacity CPUS MOST_CPUS_ON_A_NODE MEMORY_FOR_EACH_CPU
submit ID CPUS RETRIES TASK        done ID PRINTED RESULT NODE, or failed ID REASON
cancel ID
                                   fatal CLASS MESSAGE HINT
"""

import functools
import gc
import os
from concurrent.futures import Future
from typing import Any, NoReturn

from calve.on_ray import node
from calve.on_ray.channel import Channel
from calve.on_ray.connection import RayError, connected, require_ray


class Bridge:
    def __init__(self, channel: Channel, program: str) -> None:
        import ray
        import ray.cloudpickle

        ray.cloudpickle.register_pickle_by_value(node)
        self._ray: Any = ray
        self._channel = channel
        self._program = program
        self._function: Any = ray.remote(node.run_task)
        self._running: dict[bytes, Any] = {}

    def serve(self, message: list[bytes] | None) -> None:
        """Returns when the engine has gone. Ray then ends the tasks that are left."""
        while message:
            kind, *fields = message
            if kind == b"measure":
                self._measure()
            elif kind == b"submit":
                self._submit(*fields)
            elif (reference := self._running.get(fields[0])) is not None:
                self._ray.cancel(reference)
            message = self._channel.receive()

    def _measure(self) -> None:
        alive = [each["Resources"] for each in self._ray.nodes() if each["Alive"]]
        nodes = [resources for resources in alive if resources.get("CPU", 0) >= 1]
        cpus = [int(resources["CPU"]) for resources in nodes]
        memory = (int(resources.get("memory", 0) / resources["CPU"]) for resources in nodes)
        self._channel.send("capacity", sum(cpus), max(cpus, default=0), min(memory, default=0))

    def _submit(self, number: bytes, cpus: bytes, retries: bytes, task: bytes) -> None:
        function = self._function.options(
            name="calve",
            num_cpus=int(cpus),
            max_retries=int(retries),
            retry_exceptions=[ChildProcessError],
            scheduling_strategy="SPREAD",
        )
        self._running[number] = reference = function.remote(self._program, task)
        reference.future().add_done_callback(functools.partial(self._reply, number))

    def _reply(self, number: bytes, outcome: Future[tuple[bytes, bytes, str]]) -> None:
        del self._running[number]
        if (error := outcome.exception()) is None:
            result, printed, node_id = outcome.result()
            self._channel.send("done", number, printed, result, node_id)
        else:
            # Without the trace that Ray puts around a task's own exception.
            self._channel.send("failed", number, str(getattr(error, "cause", None) or error))


def main(program: str, address: str, local_cpus: str) -> NoReturn:
    """The engine waits for it, so it collects no garbage at its start and tears nothing down."""
    gc.disable()
    channel = None
    try:
        require_ray()
        channel = Channel()
        channel.send("started")
        if first := channel.receive():
            with connected(address, int(local_cpus) or None):
                gc.freeze()
                gc.enable()
                Bridge(channel, program).serve(first)
    except RayError as error:
        channel = channel or Channel()
        channel.send("fatal", *error.args)
        channel.flush()
        os._exit(1)
    os._exit(0)
