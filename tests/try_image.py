"""The second half of `make image`: runs the built image as a hosting platform would, and plays a tournament.

The image gets only `PORT` and `REDIS_URL`. Its root is read-only and has no /tmp. It needs root, for chroot.
"""

import json
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

from tests.support.processes import Process
from tests.support.redis_server import RedisServer
from tests.support.users import User, over_http
from tests.support.waiting import free_port

# The mounts are in a namespace of their own, so they end with the command.
_ENTER = """
root=$1; shift
mount --bind "$root" "$root"
mount -o remount,bind,ro "$root"
mount -t proc proc "$root/proc"
mount -t tmpfs -o mode=755 tmpfs "$root/dev"
for device in null urandom; do touch "$root/dev/$device"; mount --bind /dev/$device "$root/dev/$device"; done
mkdir -m 1777 "$root/dev/shm"
exec "$@"
"""


def in_image(root, config, variables, command):
    """A command line that runs `command` with the image's files, user, folder and environment."""
    user = config["User"]
    return [
        *("unshare", "--mount", "--pid", "--fork", "--kill-child", "sh", "-ec", _ENTER, "sh", root),
        *("chroot", f"--userspec={user}:{user}", root),
        *("env", "-i", "-C", config["WorkingDir"], *config["Env"], *variables, *command),
    ]


def main(folder):
    root, config = folder / "root", json.loads((folder / "image.json").read_text())["Docker"]["config"]
    subprocess.run(["rm", "-rf", root / "tmp", root / "var" / "tmp", folder / "log"], check=True)
    port, redis_port = free_port(), free_port()
    variables = [f"PORT={port}", f"REDIS_URL=redis://127.0.0.1:{redis_port}"]
    with closing(RedisServer(durable=True, options=["--bind", "127.0.0.1", "--port", redis_port])):
        began = time.monotonic()
        arena = Process(
            in_image(root, config, variables, config["Entrypoint"] + config["Cmd"]), folder / "log"
        )
        try:
            arena.wait_for_output("is ready at")
            print(f"The image was ready after {time.monotonic() - began:.0f} s.")
            subprocess.run(in_image(root, config, variables, config["Healthcheck"]["Test"][1:]), check=True)
            play(User(over_http(f"http://127.0.0.1:{port}")).new_owner())
            (first_process, *_) = arena.descendants()
            first_process.terminate()
            assert arena.popen.wait(30) == 0, arena.output
        finally:
            arena.kill()
    print(f"It passed its health check, and stopped cleanly on SIGTERM. Its log is {arena.log}.")


def play(owner):
    for rules in ("farkle", "five-dice"):
        path = owner.create(["solver", "bold", "cautious"], rules=rules, games_per_match=20)
        assert [row["games"] for row in owner.results(path)] == [40, 40, 40]
        assert owner.call("GET", path.removeprefix("/v1")).status == 200
        print(f"It played a tournament of {rules}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
