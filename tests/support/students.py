"""Someone who runs connect.py on a bare Python, in a folder of their own."""

import itertools
import shutil
import sys

from tests.support.processes import Process
from tests.support.specs import ROOT

EXAMPLES = ROOT / "examples"
BARE_PYTHON = (sys.executable, "-I", "-S")
READY = "is ready"
GAMES = {"games_per_match": 2, "rules": "greed", "seed": "same", "timeout_ms": 5000}
NO_PROXIES = {f"{kind}_proxy": "" for kind in ("http", "https", "no")}
_numbers = itertools.count()


def outcome(site, name, path):
    site.user.wait_for_end(path)
    row = site.user.standings(path)[name]
    return row["games"], row["wins"], row["skill"], row["faults"]


class Student:
    def __init__(self, site, folder):
        self.site, self.folder, self.name, self.started = site, folder, f"Zoë {next(_numbers)}", []
        shutil.copy(EXAMPLES / "bot.py", folder)

    def run(self, *command, **environment):
        log = self.folder / f"{len(self.started)}.log"
        self.started.append(Process(command, log, NO_PROXIES | environment, self.folder))
        return self.started[-1]

    def connect(self, *options, arena=None, bot="bot.py", seconds=None, **environment):
        """`seconds` shortens the program's waits."""
        program = [EXAMPLES / "connect.py"]
        if seconds:
            start = f"import sys; sys.path.append({str(EXAMPLES)!r}); import connect"
            program = ["-B", "-c", f"{start}; vars(connect).update({seconds}); sys.exit(connect.main())"]
        arguments = [arena or self.site.url, bot, "--name", self.name, *options]
        return self.run(*BARE_PYTHON, *program, *arguments, **environment)

    def ready(self, *options, until=READY, **more):
        running = self.connect(*options, **more)
        running.wait_for_output(until)
        return running

    def registered(self, *options):
        self.ready(*options, until="Waiting").kill()
        return self.site.user.get(f"/v1/bots/{self.name}")

    def refusal(self, *options, **more):
        ended = self.connect(*options, **more)
        assert ended.popen.wait(60) == 1, ended.output
        assert "connect.py" not in ended.output  # None of its own traceback.
        return ended.output

    def write(self, source, name="bot.py"):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(source)

    def start_match(self, **options):
        return self.site.user.admin.create([self.name, "cautious"], **GAMES | options)

    def play(self, **options):
        return outcome(self.site, self.name, self.start_match(**options))

    @property
    def token_file(self):
        (file,) = self.folder.glob(".farkle-*")
        return file


def run_line(student, line, **environment):
    """A command from a page, in a shell that leaves Python as the process to signal."""
    fetch, python = line.replace("python3", " ".join(BARE_PYTHON)).split(" | ")
    return student.run("bash", "-c", f"exec {python} < <({fetch})", **environment)
