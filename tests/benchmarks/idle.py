"""The commands that an idle arena sends to Redis, which some hosts charge for.

It has no baseline, so it is run by itself: `python -m tests.benchmarks.idle`.
"""

import time
from contextlib import closing

from tests.benchmarks.measuring import scratch
from tests.support.processes import Up
from tests.support.redis_server import RedisServer

SETTLING_SECONDS, SECONDS = 10, 40


def commands_a_second(processes):
    """As Redis counts them, so each command inside a script counts too."""
    with closing(RedisServer()) as server, scratch() as folder:
        arena = Up(folder, processes=processes, FARKLE_REDIS_URL=server.url)
        try:
            arena.ready()
            time.sleep(SETTLING_SECONDS)
            server.client.config_resetstat()
            time.sleep(SECONDS)
            return server.client.info("stats")["total_commands_processed"] / SECONDS
        finally:
            arena.kill()


def main():
    for processes in (1, 2):
        print(f"With --processes {processes}: {commands_a_second(processes):.1f} commands a second")


if __name__ == "__main__":
    main()
