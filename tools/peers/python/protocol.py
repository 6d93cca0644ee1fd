"""How weft-peers talks to a peer's script, which it starts with a device and a thread count.

Each request is one line on standard input. All but the last get one line on standard output:

    prepare NAME SIZE...    prepares a job                 its ID, or "absent"
    run ID                  does it once                   milliseconds
    read ID INDEX...        reads entries of its output    values
    drop ID                 frees it

Before the first request comes "ready DETAILS" or "absent REASON".
"""

import sys
from collections.abc import Callable
from typing import NamedTuple, Protocol


class Contender(NamedTuple):
    """As in job.hpp."""

    run: Callable[[], float]
    read: Callable[[list[int]], list[float]]


class Peer(Protocol):
    """As in peer.hpp."""

    def details(self) -> str: ...

    def prepare(self, name: str, sizes: list[int]) -> Contender | None: ...


def serve(open_peer: Callable[[str, int], Peer]) -> None:
    try:
        peer = open_peer(sys.argv[1], int(sys.argv[2]))
    except (ImportError, OSError) as error:
        print("absent", *str(error).split(), flush=True)
        return
    print("ready", peer.details(), flush=True)

    jobs: dict[str, Contender] = {}
    for number, line in enumerate(sys.stdin):
        request, subject, *words = line.split()
        numbers = [int(word) for word in words]
        if request == "prepare":
            if job := peer.prepare(subject, numbers):
                jobs[str(number)] = job
            print(number if job else "absent", flush=True)
        elif request == "run":
            print(jobs[subject].run(), flush=True)
        elif request == "read":
            print(*jobs[subject].read(numbers), flush=True)
        else:
            del jobs[subject]
