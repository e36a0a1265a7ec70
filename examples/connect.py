"""Connects a bot on this computer to a Farkle arena. It needs Python 3.9 or later, and no open port.

    python3 connect.py ARENA bot.py --name NAME --ladder
    python3 connect.py ARENA bot.js --name NAME --enter TOURNAMENT
    python3 connect.py ARENA Bot.java --name NAME --ladder ID --code CODE

It polls the arena for your bot's calls, and sends back the answers. You need not read or change this file.
"""

from __future__ import annotations

import argparse
import base64
import hashlib
import hmac
import io
import ipaddress
import itertools
import json
import os
import random
import re
import shlex
import signal
import socket
import ssl
import subprocess
import sys
import tempfile
import threading
import time
import unicodedata
import urllib.request
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from email.utils import parsedate_to_datetime
from functools import partial
from http.client import HTTPConnection, HTTPException, HTTPMessage, HTTPSConnection
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, BinaryIO, NamedTuple, TextIO, TypedDict
from urllib.parse import SplitResult, quote, unquote, urlsplit

POLL_SECONDS = 10.0  # The arena answers a poll within this time, even if it has no call,
SILENCE_SECONDS = 5.0  # so a connection that is silent for this much longer is dead.
REQUEST_SECONDS = 30.0  # For any other request. The arena holds a ping for 25 s if the bot is busy or slow.
MOST_POLLS = 4  # Open at once.
IDLE_SECONDS = 5.0  # A connection is reused for this long. Servers and routers forget idle ones.
LONGEST_PAUSE_SECONDS = 3.0  # Between two tries, unless the arena asks for more.
OVERTIME_SECONDS = 5.0  # Past its deadline, before a decision is given up.
PRACTICE_SECONDS = 90.0  # For a practice call, in which a bot may be loading what it needs.
FAULTS_SECONDS = 2.0  # Between two looks at the faults that the arena saw.
RATING_SECONDS, RESTING_SECONDS = 2.0, 30.0  # Between two looks at a rating: while it moves, and at most.
REPEAT_SECONDS = 15.0  # The same problem is printed no more often than this.
TIMED_DECISIONS = 200  # About four games. On a ladder, a program's batch size is then chosen,
BATCH_SECONDS, LARGEST_BATCH = 0.02, 20  # to take this long at most. A ladder's match has 20 games.
MOST_BYTES = 16_000_000  # Read of any reply.
AWAY_STATUSES = (429, 502, 503, 504)
WRONG_URL_STATUSES = (301, 302, 303, 307, 308, 404, 405)
NETWORK_ERRORS = (OSError, HTTPException)
VERDICTS = {
    "better": "Better than version {}",
    "worse": "Worse than version {}",
    "equal": "As good as version {}, and no better",
    "undecided": "Too close to version {} to tell yet",
}
REPLACES = "Your code holds one bot, so this bot replaces any that you entered with it before."
SOLVING = "The arena is solving the rules first. Your bot plays after that."

INTERPRETERS = {".js": "node", ".mjs": "node", ".cjs": "node", ".java": "java"}
SUFFIXES = (
    "py pyw js cjs mjs ts java kt scala c cc cpp h hpp cs go rs rb pl lua jl r hs ml sh "
    "bash clj d dart erl ex exs fs groovy jar lisp m nim pas php ps1 rkt scm swift tcl vb wasm zig"
)
NOT_ITS_OWN = ("connect.py", "node_modules", "__pycache__", "__MACOSX")
IMPORT_LINE = re.compile(r"""^.*(?:import|require|from\s*['"]).*$""", re.MULTILINE)
ERROR_LINE = re.compile(r"^\S*(Error|Exception)\b|\S: error\b")
SLOW_FUNCTION = 'If it starts a server, put that under `if __name__ == "__main__":`.'
SLOW_PROGRAM = (
    "If this goes on, it may have forgotten to flush standard output after its answer.\n"
    "If it is a web server, start it yourself and give its URL as BOT."
)
NO_FLUSH = (
    "It answered only once its input was closed. "
    "Read one line at a time, and flush standard output after each answer."
)
NOT_AN_ACTION = "Your bot printed JSON that is not an answer: {}. Print anything else to standard error."
FILES_CHANGED = (
    "Your bot has to be restarted, and its files have changed since this command began. "
    "Run the command again to play the new version."
)

Json = dict[str, Any]


class Stop(Exception):
    """Something that trying again will not fix. Its text says what to do."""


class Closed(Exception):
    """The program is stopping. This ends each thread that would talk to the arena again."""


class Exited(Exception):
    """The bot's process has ended. Its text says how."""


class Answer(TypedDict, total=False):
    call_id: str
    reply: object
    error: str
    late: bool
    away: bool
    retry_after_ms: int


def in_background(work: Callable[..., object], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread


# Printing


def say(text: str, stream: TextIO | None = None) -> None:
    """Control characters are spelled out, so that no text from elsewhere can steer the terminal."""
    shown = "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)
    with suppress(OSError):  # The bot plays on, though nobody reads.
        print(shown + "\n", end="", file=stream, flush=True)  # One write, which threads cannot split.


def brief(text: object, most: int = 300) -> str:
    line = " ".join(str(text).split())
    return line if len(line) <= most else line[:most] + "..."


class Problems:
    """Prints each kind of problem when it first happens, and then now and again with a count."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._said_at: dict[str, float] = {}
        self._unsaid: dict[str, tuple[int, str]] = {}

    def report(self, kind: str, line: str, details: str = "") -> None:
        with self._lock:
            if kind in self._said_at:
                self._unsaid[kind] = (self._unsaid.get(kind, (0, ""))[0] + 1, line)
            else:
                self._said_at[kind] = time.monotonic()
                say(f"{line}\n{details}".rstrip())

    def sum_up(self, older_than: float = REPEAT_SECONDS) -> None:
        with self._lock:
            for kind in [
                kind for kind in self._unsaid if time.monotonic() - self._said_at[kind] >= older_than
            ]:
                count, line = self._unsaid.pop(kind)
                self._said_at[kind] = time.monotonic()
                say(f"({count} more like this) {line}")


class Outage:
    """Says once that something is gone, and once that it is back."""

    def __init__(self, back: str) -> None:
        self._back, self._lock = back, threading.Lock()
        self._gone, self._back_at = False, float("-inf")

    def begin(self, why: str, tried_at: float) -> None:
        """A try that began before the return belongs to the outage that is over."""
        with self._lock:
            if not self._gone and tried_at >= self._back_at:
                self._gone = True
                say(why)

    def end(self) -> None:
        with self._lock:
            if self._gone:
                self._gone, self._back_at = False, time.monotonic()
                say(self._back)


# HTTP


class Reply(NamedTuple):
    status: int
    headers: HTTPMessage
    body: bytes

    @property
    def json(self) -> Json:
        """Empty unless the body is a JSON object."""
        return value if isinstance(value := parsed(self.body), dict) else {}

    @property
    def detail(self) -> str:
        return brief(self.json.get("detail") or f"The status was {self.status}.")

    @property
    def retry_after(self) -> float:
        """In seconds, and five minutes at most."""
        asked = self.headers.get("Retry-After", "").strip()
        try:
            seconds = (
                int(asked) if asked.isdecimal() else parsedate_to_datetime(asked).timestamp() - time.time()
            )
        except (TypeError, ValueError):
            return 0.0
        return min(max(seconds, 0.0), 300.0)


def ip_of(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def is_this_computer(host: str) -> bool:
    ip = ip_of(host)
    return (ip.is_loopback or ip.is_unspecified) if ip else host.rstrip(".").split(".")[-1] == "localhost"


def read_url(typed: str, what: str) -> SplitResult:
    """Without a scheme, a public host's name means https, and anything else http."""
    typed = typed.strip().strip("<>\"'")
    try:
        url = urlsplit(typed if "://" in typed else f"//{typed}")
        host, port = url.hostname or "", url.port
        if re.fullmatch(rb"[\w.:-]+", host.encode("idna")) and url.scheme in ("", "http", "https"):
            nearby = "." not in host or host.endswith((".local", ".lan", ".localhost")) or ip_of(host)
            secure = port == 443 or not (port or nearby)
            return url._replace(scheme=url.scheme or ("https" if secure else "http"))
    except ValueError:
        pass
    raise Stop(f"{what} must be an http or https address, such as http://192.168.1.20:8000.")


def proxy_for(url: SplitResult) -> SplitResult | None:
    proxy = urllib.request.getproxies().get(url.scheme)
    if not proxy or is_this_computer(url.hostname or "") or urllib.request.proxy_bypass(host_and_port(url)):
        return None
    setting = f"{url.scheme.upper()}_PROXY"
    if "://" in proxy and not proxy.lower().startswith("http://"):
        raise Stop(f"{setting} must start with http://. No other kind of proxy is supported.")
    return read_url(proxy if "://" in proxy else f"http://{proxy}", setting)


def host_and_port(url: SplitResult) -> str:
    return url.netloc.rpartition("@")[2].lower()


def credentials(url: SplitResult | None, header: str) -> dict[str, str]:
    if not url or url.username is None:
        return {}
    pair = f"{unquote(url.username)}:{unquote(url.password or '')}"
    return {header: "Basic " + base64.b64encode(pair.encode()).decode()}


def tls_context() -> ssl.SSLContext:
    """Python 3.13 turns strict checks on, which the home-made authorities of many schools do not pass."""
    context = ssl.create_default_context()
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


class Server:
    """Requests to one server from any thread, over connections that are kept alive."""

    def __init__(self, url: SplitResult, proxy: SplitResult | None, seconds_to_connect: float) -> None:
        self.origin = f"{url.scheme}://{host_and_port(url)}"
        self._url, self._proxy, self._seconds_to_connect = url, proxy, seconds_to_connect
        self._tls = tls_context() if url.scheme == "https" else None
        self._idle: list[tuple[HTTPConnection, float]] = []
        self._in_use: set[socket.socket] = set()
        self.closed = threading.Event()
        self._lock = threading.Lock()
        self._found_at = ""  # The address that `localhost` last answered on.

    def request(
        self, method: str, path: str, body: bytes | None, headers: dict[str, str], seconds: float
    ) -> Reply:
        headers = {"Content-Type": "application/json", "User-Agent": "farkle-connect", **headers}
        if self._proxy and not self._tls:
            path, headers = self.origin + path, headers | credentials(self._proxy, "Proxy-Authorization")

        def send(connection: HTTPConnection) -> Reply:
            sock = connection.sock
            try:
                with self._lock:
                    if self.closed.is_set():
                        raise Closed
                    self._in_use.add(sock)
                sock.settimeout(seconds)
                connection.request(method, path, body, headers)
                with connection.getresponse() as response:
                    if connection.sock and sys.platform == "linux":
                        # Python's and Java's servers hold a body back for 40 ms, waiting for this.
                        connection.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
                    reply = Reply(response.status, response.headers, response.read(MOST_BYTES))
                    if response.length and len(reply.body) < MOST_BYTES:
                        raise ConnectionResetError("the reply was cut short")
            except BaseException:
                connection.close()
                if self.closed.is_set():
                    raise Closed from None
                raise
            finally:
                with self._lock:
                    self._in_use.discard(sock)
            if connection.sock and len(reply.body) < MOST_BYTES:
                with self._lock:
                    self._idle.append((connection, time.monotonic()))
            return reply

        if kept := self._kept_connection():
            with suppress(ConnectionError, ssl.SSLEOFError):  # The server may close an idle connection.
                return send(kept)
        return send(self._connect())

    def close(self) -> None:
        """End the requests that are waiting, and refuse any more."""
        with self._lock:
            self.closed.set()
            for sock in self._in_use:
                with suppress(OSError):  # An SSLSocket's own method is not safe while another thread reads.
                    socket.socket.shutdown(sock, socket.SHUT_RDWR)
            while self._idle:
                self._idle.pop()[0].close()

    def _kept_connection(self) -> HTTPConnection | None:
        with self._lock:
            while self._idle and time.monotonic() - self._idle[0][1] > IDLE_SECONDS:
                self._idle.pop(0)[0].close()
            return self._idle.pop()[0] if self._idle else None

    def _connect(self) -> HTTPConnection:
        host, port = self._url.hostname or "", self._url.port or (443 if self._tls else 80)
        first_hop = (self._proxy.hostname or "", self._proxy.port or 80) if self._proxy else (host, port)
        connection: HTTPConnection
        if self._tls:
            connection = HTTPSConnection(*first_hop, timeout=self._seconds_to_connect, context=self._tls)
            if self._proxy:
                connection.set_tunnel(host, port, credentials(self._proxy, "Proxy-Authorization"))
        else:
            connection = HTTPConnection(*first_hop, timeout=self._seconds_to_connect)
        try:
            if self._tls or not is_this_computer(host):
                connection.connect()
            else:
                # Windows is slow to give up on ::1, and some bots need a connection for each call.
                address, self._found_at = self._found_at or host, ""
                connection.sock = socket.create_connection((address, port), self._seconds_to_connect)
                connection.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._found_at = connection.sock.getpeername()[0]
        except socket.timeout:
            raise ConnectionError("it took too long to connect") from None
        return connection


def in_words(error: Exception) -> str:
    if isinstance(error, socket.timeout):
        return "the connection went silent"
    if isinstance(error, socket.gaierror):
        return "no such host was found"
    if isinstance(error, ConnectionRefusedError):
        return "nothing is listening there"
    return brief(getattr(error, "strerror", None) or error, 100).rstrip(".") or type(error).__name__


# The bot's files

# Run as `python -c PYTHON_RUNNER FILE FUNCTION`, this makes a program of a Python function.
PYTHON_RUNNER = r"""
import sys
sys.path[:] = filter(None, sys.path)  # A bot may be called random.py, and must not hide these modules.
import importlib.machinery, importlib.util, json, os, random, signal, traceback

def describe(frames):
    theirs = [frame for frame in frames if not frame.filename.startswith(("<string>", "<frozen"))]
    return "".join(traceback.format_list(theirs[-20:]))

def explain(error):
    lines = describe(traceback.extract_tb(error.__traceback__))
    lines += "".join(traceback.format_exception_only(type(error), error))
    cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    return (explain(cause) + "That led to:\n" if cause else "") + lines

def show_where(_, frame):
    os.write(2, f"{name} was here:\n{describe(traceback.extract_stack(frame))}".encode())
    os._exit(1)

def answer(request):
    try:
        action = decide(request)
    except BaseException as error:
        did = "called sys.exit" if isinstance(error, SystemExit) else f"raised {error!r:.100}"
        return json.dumps({"error": f"{name} {did}.", "traceback": explain(error)})
    problem = f"{name} returned {'nothing' if action is None else repr(action):.100}."
    if isinstance(action, dict):
        try:
            return json.dumps(action, allow_nan=False, default=lambda numpy_value: numpy_value.tolist())
        except Exception:
            problem = f"What {name} returned is not JSON: {action!r:.100}."
    return json.dumps({"error": problem + " Return one of the request's legal_actions."})

# The bot's own input() and print() must not reach the requests and the replies.
requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "w")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
signal.signal(signal.SIGTERM, show_where)
path, name = sys.argv[1:]
sys.argv, sys.path[:0] = [path], [os.path.dirname(path)]
stem = os.path.splitext(os.path.basename(path))[0]
loader = importlib.machinery.SourceFileLoader(f"{stem}_bot" if stem in sys.modules else stem, path)
module = importlib.util.module_from_spec(importlib.util.spec_from_loader(loader.name, loader))
sys.modules[loader.name] = module
try:
    loader.exec_module(module)
except SystemExit as error:
    sys.exit(f"{explain(error)}Error: it called sys.exit while it was being loaded.")
except Exception as error:
    sys.exit(explain(error).rstrip())
if not callable(decide := getattr(module, name, None)):
    sys.exit(f"It has no function {name}. Write `def {name}(request):`, or name yours as FILE.py:NAME.")
for line in requests:
    print(answer(json.loads(line)), file=replies, flush=True)
"""


class Program(NamedTuple):
    """What BOT stands for, unless it is a URL."""

    typed: str
    command: list[str]
    entry: Path | None = None  # The file that is run, which `cmd:` does not have.
    function: str = ""  # Only for a Python file.
    whole_folder: bool = False

    def version(self) -> str:
        return version_of(self.entry, self.function, self.whole_folder) if self.entry else ""


def find_program(typed: str) -> Program:
    if typed.startswith("cmd:"):
        with suppress(ValueError):
            if words := shlex.split(typed.removeprefix("cmd:")):
                return Program(typed, [os.path.expanduser(word) for word in words])
        raise Stop("Give a command after cmd:, with its quotes in pairs, such as 'cmd:ruby bot.rb'.")
    # The colon of a Windows drive is not the one before a function's name.
    named = re.fullmatch(r"(.+\.pyw?):(\w+)", typed, re.IGNORECASE)
    path = Path(os.path.expanduser(named[1] if named else typed))
    if not path.exists():
        raise Stop(f"There is no file or folder {path}. This command was run in {Path.cwd()}.")
    entry = entry_file(path) if path.is_dir() else path.resolve()
    suffix, function = entry.suffix.lower(), ""
    if suffix in (".py", ".pyw"):
        function = named[2] if named else "decide"
        # Without -B, an edit within a second of the last might not be seen.
        command = [sys.executable, "-B", "-u", "-c", PYTHON_RUNNER, str(entry), function]
    elif suffix in INTERPRETERS or entry.name.lower() == "run" or os.access(entry, os.X_OK):
        command = [*interpreter_of(entry), f"./{entry.name}"]
    else:
        forms = "a .py, .js or .java file, an executable file, a folder, cmd:COMMAND or a URL"
        raise Stop(f"{path} is not a bot. Give {forms}.")
    return Program(typed, command, entry, function, path.is_dir())


def entry_file(folder: Path) -> Path:
    files = {path.name.lower(): path for path in sorted(folder.resolve().iterdir()) if path.is_file()}
    for name in ("run", "bot.py", "bot.js", "bot.java"):
        if name in files:
            return files[name]
    raise Stop(f"{folder} holds no bot. A folder needs run, bot.py, bot.js or Bot.java.")


def interpreter_of(entry: Path) -> list[str]:
    """A script's first line is read here, because an archive often drops the right to execute the script."""
    if known := INTERPRETERS.get(entry.suffix.lower()):
        return [known]
    with entry.open("rb") as file:
        start = file.read(256)
    if start.startswith(b"#!"):
        return os.fsdecode(start[2:].partition(b"\n")[0]).strip().split(maxsplit=1)
    return [] if b"\0" in start else ["sh"]


def version_of(entry: Path, function: str, whole_folder: bool) -> str:
    """It is the same however an editor saved the files, and the same as the `farkle` commands give."""
    others = set(sources_in(entry.parent)) if whole_folder else sources_named_by(entry)
    if whole_folder and entry.name.lower() == "run" and not others:  # It starts a compiled program.
        others = {file for file in entry.parent.glob("[!.]*") if file.is_file() and not file.suffix}
    sources = [file.read_bytes() for file in [entry, *sorted(others - {entry})]]
    texts = [b"\n".join(source.removeprefix(BOM_UTF8).rstrip().splitlines()) for source in sources]
    return hashlib.sha256(b"\0".join([function.encode(), *texts])).hexdigest()[:7]


def is_its_own(path: Path) -> bool:
    if path.name.startswith(".") or path.name in NOT_ITS_OWN or not os.access(path, os.R_OK):
        return False
    if path.is_dir():
        return not (path.is_symlink() or (path / "pyvenv.cfg").exists())
    return path.is_file() and path.suffix[1:].lower() in SUFFIXES.split()


def sources_in(folder: Path) -> Iterator[Path]:
    for path in filter(is_its_own, folder.iterdir()):
        yield from sources_in(path) if path.is_dir() else [path]


def sources_named_by(entry: Path) -> set[Path]:
    """A file may share its folder with other bots, so only the files and subfolders that it names count."""
    found, unread, unnamed = {entry}, [entry], set(entry.parent.iterdir())
    while unread:
        file = unread.pop()
        text = file.read_text("utf-8", "replace")
        has_imports = file.suffix.lower() in (".py", ".pyw", ".js", ".mjs", ".cjs")
        imports = "\n".join(IMPORT_LINE.findall(text)) if has_imports else text
        for path in [path for path in unnamed if path.stem in text and is_its_own(path)]:
            is_quoted = f'"{path.stem}"' in text or f"'{path.stem}'" in text  # As for `import_module`.
            if is_quoted or re.search(rf"\b{re.escape(path.stem)}\b", text if path.is_dir() else imports):
                unnamed.remove(path)
                new = set(sources_in(path) if path.is_dir() else [path]) - found
                found |= new
                unread += new
    return found


# The bot: a program, or a server on this computer


class Process:
    """One run of a program. It gets a request on a line of its input, and replies on a line of its output."""

    def __init__(self, program: Program) -> None:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("FARKLE_")}
        try:
            self._child = subprocess.Popen(
                program.command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=program.entry and program.entry.parent,
                env=environment | {"FARKLE_PROTOCOL": "lines", "PYTHONIOENCODING": "utf-8"},
                start_new_session=True,  # So that its children can be stopped with it.
            )
        except OSError as error:
            missing = isinstance(error, FileNotFoundError)
            why = "is not installed, or is not on the PATH" if missing else f"cannot run: {in_words(error)}"
            raise Stop(f"{program.typed} did not start. {program.command[0]} {why}.") from None
        self._requests: SimpleQueue[bytes] = SimpleQueue()
        self._replies: SimpleQueue[object] = SimpleQueue()
        self._owes_reply, self._error_line, self._last_line = False, "", ""
        in_background(self._write, self._child.stdin)  # A write blocks if the program does not read.
        readers = [
            in_background(self._read_replies, self._child.stdout),
            in_background(self._read_log, self._child.stderr),
        ]
        self._watcher = in_background(self._watch, readers)

    def send(self, body: object) -> None:
        self._owes_reply = True
        self._requests.put(encoded(body) + b"\n")

    def reply(self, seconds: float) -> Any:
        """None if there is none in time. Raises Exited if there never will be."""
        try:
            reply = self._replies.get(timeout=max(seconds, 0))
        except Empty:
            return None
        if isinstance(reply, Exited):
            raise reply
        return reply

    def close_input(self) -> None:
        self._requests.put(b"")

    def stop(self, interrupt: bool = False) -> None:
        """It gets a second to end by itself, in which it may save its work or say where it was stuck."""
        self.close_input()
        if interrupt and sys.platform != "win32":  # There, its children could no longer be found.
            self._child.terminate()
        try:
            self._watcher.join(1)
        finally:  # After a second Ctrl-C too.
            if self._child.returncode is None:
                kill_with_children(self._child.pid)
        self._watcher.join()

    def _watch(self, readers: list[threading.Thread]) -> None:
        status = self._child.wait()
        if sys.platform != "win32":
            kill_with_children(self._child.pid)
        for reader in readers:
            reader.join(1)
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        self._replies.put(Exited(f"It {how}. {brief(self._error_line or self._last_line)}".rstrip()))

    def _write(self, pipe: BinaryIO) -> None:
        with suppress(OSError), pipe:
            for line in iter(self._requests.get, b""):
                pipe.write(line)
                pipe.flush()

    def _read_replies(self, pipe: BinaryIO) -> None:
        for line in lines_of(pipe):
            if self._owes_reply and isinstance(reply := parsed(line), (dict, list)):
                self._owes_reply, self._error_line, self._last_line = False, "", ""
                self._replies.put(reply)
            else:
                self._log(line)

    def _read_log(self, pipe: BinaryIO) -> None:
        for line in lines_of(pipe):
            self._log(line)

    def _log(self, line: bytes) -> None:
        text = line.decode(errors="replace").rstrip().expandtabs()
        say(text)
        self._last_line = text or self._last_line
        if not self._error_line and ERROR_LINE.search(text[:300]):
            self._error_line = text


def kill_with_children(pid: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True)
    else:
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)


def lines_of(pipe: BinaryIO) -> Iterator[bytes]:
    with pipe:
        yield from iter(partial(pipe.readline, MOST_BYTES), b"")


class ProgramBot:
    """Has a process for each call that may run at once, and replaces one that exits or hangs."""

    def __init__(self, program: Program, concurrency: int | None, problems: Problems) -> None:
        self._program, self._problems = program, problems
        self.version = self._digest = program.version()
        self.concurrency = concurrency or 1
        self._free: SimpleQueue[Process | Stop] = SimpleQueue()
        self._running: set[Process] = set()
        self._lock, self._closed = threading.Lock(), False
        self._practice: Any = None
        self._takes_arrays = False
        self.timings: list[float] = []  # Of its first decisions, in seconds.

    def start(self, practice: Json, batch_size: int) -> None:
        self._takes_arrays = batch_size > 1 and not self._program.function
        self._practice = [practice] if self._takes_arrays else practice
        for _ in range(self.concurrency):
            self._free.put(self._started())

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in self._running:
                process.stop()

    def answer(self, body: Any) -> Answer:
        due = time.monotonic() + seconds_for(body)
        if isinstance(body, list) == self._takes_arrays:
            return self._ask(body, due)
        if self._takes_arrays:  # A tournament keeps the batch size that a bot had when it began.
            answer = self._ask([body], due)
            return {"reply": replies[0]} if isinstance(replies := answer.get("reply"), list) else answer
        items: list[object] = []
        for request in body:  # One error does not spoil the rest of a batch.
            answer = self._ask(request, due)
            if "late" in answer or "away" in answer:
                return answer
            items.append(answer.get("reply", answer))
        return {"reply": items}

    def _ask(self, body: Any, due: float) -> Answer:
        try:
            process = self._free.get(timeout=seconds_for(body) / 10)
        except Empty:  # A restart costs no turn, because the arena waits for a bot that is away.
            return {"away": True}
        if isinstance(process, Stop):
            raise process
        began = time.monotonic()
        process.send(body)
        try:
            reply = process.reply(due - began)
        except Exited as exited:
            return self._restart(process, f"Your bot stopped. {exited}")
        if len(self.timings) < TIMED_DECISIONS and not is_practice(body):
            self.timings.append(time.monotonic() - began)
        if reply is None:
            in_background(self._see_out, process)
            return {"late": True}
        if not (self._program.function or is_reply(reply, body)):  # The real reply may still be on its way.
            return self._restart(process, NOT_AN_ACTION.format(brief(json.dumps(reply), 60)))
        self._free.put(process)
        if isinstance(reply, list):
            pairs = zip(reply, body)
            return {"reply": [self._error_in(item, request) or item for item, request in pairs]}
        return self._error_in(reply, body) or {"reply": reply}

    def _error_in(self, reply: Json, request: object) -> Answer | None:
        if "type" in reply or "error" not in reply:
            return None
        line, trace = brief(reply["error"], 200), str(reply.get("traceback", "")).rstrip()
        details = f"{trace}\nThe request was: {encoded(request).decode()}".lstrip("\n")
        frames = "".join(re.findall(r"(?m)^\s.*", trace))  # Errors from one place are one kind of problem.
        self._problems.report(frames or line[:20], line, details)
        return {"error": line}

    def _see_out(self, process: Process) -> None:
        """A slow decision gets a while longer, since it may be loading something. Its reply is dropped."""
        with suppress(Exited):
            if process.reply(OVERTIME_SECONDS) is not None:
                self._free.put(process)
                return
        self._restart(process, "Your bot did not answer, and was stopped. Does it loop or wait for ever?")

    def _restart(self, process: Process, problem: str) -> Answer:
        def replace() -> None:
            process.stop(interrupt=True)
            with self._lock:
                self._running.discard(process)
            try:
                if self._program.version() != self._digest:
                    raise Stop(FILES_CHANGED)
                self._free.put(self._started())
            except OSError:  # One of its files has been moved or deleted.
                self._free.put(Stop(FILES_CHANGED))
            except Stop as stop:
                self._free.put(stop)

        if not self._closed:
            self._problems.report(problem[:25], problem)
        in_background(replace)
        return {"error": brief(problem, 200)}

    def _started(self) -> Process:
        """A new process that has answered a practice call, so that its start-up costs no turn."""
        with self._lock:
            if self._closed:
                raise Stop("The bot has been stopped.")
            self._running.add(process := Process(self._program))
        process.send(self._practice)
        typed = self._program.typed
        try:
            if process.reply(OVERTIME_SECONDS) is not None:
                return process
            hint = SLOW_FUNCTION if self._program.function else SLOW_PROGRAM
            self._problems.report("slow start", f"{typed} is still starting. {hint}")
            if process.reply(PRACTICE_SECONDS - OVERTIME_SECONDS) is not None:
                return process
        except Exited as exited:
            raise Stop(f"{typed} did not start. {exited}") from None
        why = f"It did not answer its practice call within the timeout of {PRACTICE_SECONDS:g} s."
        if not self._program.function:
            why += " Write each answer as one line of JSON, and flush standard output."
            process.close_input()  # A program flushes its output as it ends.
            with suppress(Exited):
                why = why if process.reply(OVERTIME_SECONDS) is None else NO_FLUSH
        process.stop(interrupt=True)
        raise Stop(f"{typed} did not start. {why}")


def is_reply(reply: Any, body: Any) -> bool:
    """Whether it is an action or an error, or else an array with one of those for each request of a batch."""
    if isinstance(reply, dict):
        return "error" in reply or ("type" in reply and isinstance(body, dict))
    fits = isinstance(reply, list) and isinstance(body, list) and len(reply) == len(body)
    return fits and all(map(is_reply, reply, body))


class ServerBot:
    """Calls a bot's own server as the arena would, signature and all, and never through a proxy."""

    def __init__(self, url: SplitResult, concurrency: int | None, problems: Problems) -> None:
        # Windows takes 2 s to report a closed port, which would make a restart look like a slow answer.
        self._server = Server(url, None, 0.25 if is_this_computer(url.hostname or "") else SILENCE_SECONDS)
        self._path = quote((url.path or "/") + (f"?{url.query}" if url.query else ""), "/?&=%:@+,;!$'()*")
        self._headers, self._problems = credentials(url, "Authorization"), problems
        self._outage = Outage("Your bot is answering again.")
        self.concurrency, self.secret, self.version = concurrency or 4, "", ""
        self._has_answered = False

    def start(self, practice: Json, batch_size: int) -> None:
        self.answer([practice] if batch_size > 1 else practice)

    def close(self) -> None:
        self._server.close()

    def answer(self, body: Any) -> Answer:
        sent, began = encoded(body), time.monotonic()
        try:
            headers = self._headers | self._signature(sent)
            reply = self._server.request("POST", self._path, sent, headers, seconds_for(body))
        except socket.timeout:
            return {"late": True}
        except NETWORK_ERRORS as error:
            return self._away(in_words(error), began)
        if reply.status in AWAY_STATUSES:
            return self._away(f"its status was {reply.status}", began, reply.retry_after)
        if reply.status in WRONG_URL_STATUSES and not self._has_answered:
            return self._away(f"its status was {reply.status}, so check its address and path", began)
        self._has_answered = True
        self._outage.end()
        problem, advice = f"Your bot's status was {reply.status}, not 200.", ""
        if reply.status == 200:
            try:
                return {"reply": json.loads(reply.body)}
            except (ValueError, RecursionError):
                problem = "Your bot's reply is not JSON."
        elif reply.status in (401, 403):
            advice = "\nIf it checks signatures, give it and this command the same FARKLE_SIGNING_SECRET."
        self._problems.report(
            problem, problem, f"It sent: {brief(reply.body.decode(errors='replace'))}{advice}"
        )
        return {"error": problem}

    def _away(self, why: str, tried_at: float, seconds: float = 0.0) -> Answer:
        where = f"Your bot at {self._server.origin} is away: {why}."
        self._outage.begin(f"{where} Is it running? The arena waits for a while.", tried_at)
        return {"away": True, "retry_after_ms": int(seconds * 1000)} if seconds else {"away": True}

    def _signature(self, sent: bytes) -> dict[str, str]:
        """Standard Webhooks. A call that is sent again has the same id."""
        if not self.secret:
            return {}
        call_id, now = "msg_" + hashlib.sha256(sent).hexdigest()[:32], str(int(time.time()))
        digest = hmac.digest(signing_key(self.secret), f"{call_id}.{now}.".encode() + sent, "sha256")
        signature = "v1," + base64.b64encode(digest).decode()
        return {"webhook-id": call_id, "webhook-timestamp": now, "webhook-signature": signature}


def signing_key(secret: str) -> bytes:
    try:
        return base64.b64decode(secret.strip().removeprefix("whsec_"), validate=True)
    except ValueError:
        raise Stop("A signing secret is whsec_ and then base64, such as whsec_dGVzdA==.") from None


def encoded(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def parsed(text: bytes) -> object:
    """None for what is not JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def first_request(body: Any) -> Json:
    request: Json = body[0] if isinstance(body, list) else body
    return request


def is_practice(body: Any) -> bool:
    return bool(first_request(body).get("practice"))


def seconds_for(body: Any) -> float:
    """How long an answer is waited for: until just past the deadline."""
    return PRACTICE_SECONDS if is_practice(body) else float(first_request(body)["timeout_ms"]) / 1000 + 0.02


def open_bot(typed: str, concurrency: int | None, problems: Problems) -> ProgramBot | ServerBot:
    typed = typed.strip()
    is_url = re.match(r"[<\"']*(\w+://|[\w.\[\]:-]+:\d+(/|$))", typed) and not typed.startswith("cmd:")
    if is_url:
        return ServerBot(read_url(typed, "BOT"), concurrency, problems)
    try:
        return ProgramBot(find_program(typed), concurrency, problems)
    except OSError as error:
        raise Stop(f"Cannot read {error.filename}: {in_words(error)}.") from None


# The arena


class Arena:
    def __init__(self, typed: str) -> None:
        self._use(read_url(typed, "ARENA"))
        self.token, self._greeted = "", False
        self.trusted = False  # It has been an arena before, so it is worth waiting for.
        self._outage = Outage("The arena is back.")

    def _use(self, url: SplitResult) -> None:
        self._host, self._proxy = url.hostname, proxy_for(url)
        self._server = Server(url, self._proxy, SILENCE_SECONDS)
        self.origin = self._server.origin

    def close(self) -> None:
        self._server.close()

    def pause(self, seconds: float) -> None:
        """Sleep, unless the program is stopping. It takes short steps, to let Ctrl-C in on Windows."""
        until = time.monotonic() + seconds
        while not self._server.closed.wait(min(until - time.monotonic(), 0.2)):
            if time.monotonic() >= until:
                return
        raise Closed

    def call(self, method: str, path: str, body: object = None) -> Reply:
        return self.insist(method, path, lambda _: body)

    def insist(self, method: str, path: str, body_of_try: Callable[[int], object]) -> Reply:
        """Tries until the arena gives an answer, which may be a refusal."""
        tries, pause = 0, 0.0  # A broken connection is tried again at once, since a deadline may be running.
        while not isinstance(outcome := self.try_once(method, path, body_of_try(tries)), Reply):
            self.pause(max(outcome, pause * random.uniform(0.5, 1.0)))
            tries, pause = tries + 1, min(2 * pause or 0.1, LONGEST_PAUSE_SECONDS)
        return outcome

    def try_once(self, method: str, path: str, body: object = None) -> Reply | float:
        """The arena's answer, or else the seconds for which it should be left alone."""
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        wait_ms = body.get("wait_ms") if isinstance(body, dict) else None
        timeout = REQUEST_SECONDS if wait_ms is None else wait_ms / 1000 + SILENCE_SECONDS
        sent, began = None if body is None else encoded(body), time.monotonic()
        try:
            reply = self._server.request(method, path, sent, headers, timeout)
        except NETWORK_ERRORS as error:
            why, seconds = self._explain(error), 0.0
        else:
            if not self._greeted and (secure := self._https_address(reply)):
                self._use(secure)
                return 0.0
            busy = reply.status in (408, 429) or reply.status >= 500
            if not busy and (reply.json or reply.status == 413):
                self._outage.end()
                return reply
            why, seconds = self._explain_reply(reply, busy), reply.retry_after
        self._outage.begin(f"{why} Trying again until it answers.", began)
        return seconds

    def greet(self) -> None:
        """No token is sent to an address until it has answered as an arena does."""
        if self.call("GET", "/v1/bots/random").json.get("house") is not True:
            raise Stop(self._no_arena())
        self.trusted = self._greeted = True

    def _https_address(self, reply: Reply) -> SplitResult | None:
        """Where a redirect from HTTP to HTTPS on the same host leads. No other redirect is followed."""
        moved = re.match(r"https://[^/?#@]+(?=[/?#]|$)", reply.headers.get("Location", ""))
        if moved and self.origin.startswith("http:"):
            url = read_url(moved[0], "The address that the arena redirects to")
            return url if url.hostname == self._host else None
        return None

    def _no_arena(self) -> str:
        return f"{self.origin} answers, but not as a Farkle arena does. Check the address and its port."

    def _explain(self, error: Exception) -> str:
        """Raises Stop if waiting is of no use."""
        way = f" through the proxy {host_and_port(self._proxy)}" if self._proxy else ""
        why = f"Cannot reach {self.origin}{way}: {in_words(error)}."
        if isinstance(error, ssl.SSLCertVerificationError):
            why = (
                f"The certificate of {self.origin} is not trusted ({brief(error.verify_message)}).\n"
                "On a Mac, run Install Certificates.command in the Python folder under Applications.\n"
                "If your school or firm has an authority of its own, set SSL_CERT_FILE to its PEM file."
            )
        elif "failed: 407" in str(error):
            why = self._proxy_wants_a_password()
        elif not self.trusted:
            secure = self.origin.startswith("https:")
            why += " Check the address" + (", and whether it starts with http:// instead." if secure else ".")
        if not self.trusted:
            raise Stop(why)
        return why

    def _explain_reply(self, reply: Reply, busy: bool) -> str:
        """Raises Stop likewise. Later on, a strange reply is more likely a Wi-Fi login page than a typo."""
        if busy and (self.trusted or reply.json.get("code")):
            return f"The arena is busy or restarting. {reply.detail}"
        why, moved = self._no_arena(), re.match(r"https?://[^/?#]+", reply.headers.get("Location", ""))
        if reply.status == 407:
            why = self._proxy_wants_a_password()
        elif busy:
            why = f"No arena answers at {self.origin}. {reply.detail} Check the address, or try again soon."
        elif moved and moved[0] != self.origin:
            why = f"{self.origin} redirects to {brief(moved[0])}. If that is the arena, give it as ARENA."
        if not self.trusted:
            raise Stop(why)
        return why

    def _proxy_wants_a_password(self) -> str:
        setting = self.origin.partition(":")[0].upper() + "_PROXY"
        return f"The proxy wants a name and password that it knows. Set {setting} to http://NAME:PASSWORD@HOST:PORT."


def practice_request(arena: Arena) -> Json:
    """A bot's first request. After a restart in mid-match the arena sends none, so it is made here."""
    players = [{"name": f"Seat {seat}", "score": 0} for seat in range(2)]
    throw = {"state": {"players": players}, "action": {"type": "roll"}, "dice": [4, 2, 3, 5, 5, 5]}
    if (reply := arena.call("POST", "/v1/games/advance", throw)).status != 200:
        raise Stop(reply.detail)
    request = {"protocol": 1, "game_id": os.urandom(12).hex(), "decision": 0, "seat": 0, "timeout_ms": 1000}
    position = {"state": reply.json["state"], "legal_actions": reply.json["legal_actions"]}
    return {**request, **position, "last_fault": None, "practice": True}


@dataclass
class Kept:
    """What is remembered between runs."""

    arena: str
    name: str
    token: str = ""
    bot_id: str = ""
    signing_secret: str = ""
    version: int = 1


class TokenFile:
    """One for each arena and name, so that several bots can start in one folder at once."""

    def __init__(self, arena: str, name: str) -> None:
        folded = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
        start = ".farkle-" + re.sub(r"[^a-z0-9]+", "-", folded)[:30]
        digest = hashlib.sha256(encoded([arena, folded])).hexdigest()[:8]
        self.path = Path(f"{start}-{digest}.json")
        self.kept = self._read(self.path) if self.path.exists() else Kept(arena, name)

    def elsewhere(self, bot_id: str) -> list[Kept]:
        """What this folder keeps of the same bot under the arena's other addresses, newest first."""
        found = []
        for path in sorted(Path().glob(".farkle-*-????????.json"), key=os.path.getmtime, reverse=True):
            with suppress(Stop):
                found.append(self._read(path))
        return [kept for kept in found if kept.bot_id == bot_id and kept.arena != self.kept.arena]

    def set_aside(self) -> None:
        """Keep the file under another name, so that no token is ever overwritten."""
        if self.path.exists():
            os.replace(self.path, self.path.with_suffix(f".{int(time.time())}.json"))

    def save(self) -> None:
        """All or nothing, and readable by this user alone."""
        try:
            descriptor, draft = tempfile.mkstemp(prefix=".farkle-", suffix=".tmp", dir=".")
            try:
                with open(descriptor, "w", encoding="utf-8") as file:
                    json.dump(asdict(self.kept), file, indent=1)
                    file.flush()
                    os.fsync(descriptor)
                os.replace(draft, self.path)
            finally:  # Ctrl-C must not leave a stray copy of the token.
                Path(draft).unlink(missing_ok=True)
        except OSError as error:
            raise Stop(
                f"The token cannot be kept in {Path.cwd()}: {in_words(error)}. Use another folder."
            ) from None

    @staticmethod
    def _read(path: Path) -> Kept:
        try:
            stored = json.loads(path.read_bytes())
            return Kept(**{field: stored[field] for field in Kept.__dataclass_fields__})
        except (OSError, ValueError, LookupError, TypeError):
            raise Stop(
                f"{path} cannot be read. Move it away, and give the token in it with --token."
            ) from None


def clean_token(typed: str) -> str:
    token = typed.strip().strip("\"'").removeprefix("Bearer ").strip()
    if not re.fullmatch(r"[ -~]+", token):
        raise Stop("That is not a token. Copy it again, with nothing around it.")
    return token


def bot_path(reference: str) -> str:
    return "/v1/bots/" + quote(reference, safe="", errors="replace")


def how_to_recover(bot: Json) -> str:
    reissue = f"POST /v1/owners/{brief(bot.get('owner_id'))}/token"
    return (
        f'ask the organiser for a new one ("Replace the token" on the bot\'s page, or {reissue}), '
        "and give it once with --token"
    )


def has_moved(bot: Json, file: TokenFile) -> Stop | None:
    """Any server can claim to have the bot, so only the user may say that its token is to go there."""
    if not (earlier := file.elsewhere(bot["id"])):
        return None
    return Stop(
        f"The token of {brief(bot['name'])} in this folder is for {earlier[0].arena}, so it was not sent to "
        f"{file.kept.arena}.\nIf you know that this is the same arena at a new address, run the command "
        f"again with this at its end:\n  --moved-from {earlier[0].arena}"
    )


def carry_over(arena: Arena, file: TokenFile, old_address: str) -> None:
    """Take the token that was kept for the arena's old address. `sign_in` saves it once it has worked."""
    url = read_url(old_address, "--moved-from")
    origin = f"{url.scheme}://{host_and_port(url)}"
    bot_id = arena.call("GET", bot_path(file.kept.name)).json.get("id", "")
    if bot_id and bot_id == file.kept.bot_id:  # An earlier run has done it.
        return
    if not (old := [kept for kept in file.elsewhere(bot_id) if bot_id and kept.arena == origin]):
        raise Stop(
            f"This folder has no token from {origin} for a bot that {arena.origin} calls "
            f"{brief(file.kept.name)}. Check the name and the folder, or leave out --moved-from."
        )
    file.set_aside()
    file.kept = Kept(arena.origin, file.kept.name, old[0].token, signing_secret=old[0].signing_secret)


def name_is_taken(bot: Json, file: TokenFile) -> Stop:
    taken = f"The name {brief(bot['name'])} is taken. Choose another with --name."
    if bot["house"]:
        return Stop(taken)
    taken += "\nIf that bot is yours, run this in the folder where you first did, which has its token."
    taken += f"\nIf the token is lost, {how_to_recover(bot)}."
    return has_moved(bot, file) or Stop(taken)


def name_after_lost_folder(arena: Arena, file: TokenFile, version: str) -> str:
    """A personal code enters a new bot in place of the old one, but the old one still holds its name.

    This command may only have been run in the wrong folder, so other code replaces nothing unasked.
    """
    name = file.kept.name
    old = arena.call("GET", bot_path(name)).json
    if "id" not in old or old["house"] or file.elsewhere(old["id"]):
        return name
    names = (f"{name[:76].rstrip()} {number}" for number in itertools.count(2))
    free = next(name for name in names if arena.call("GET", bot_path(name)).status != 200)
    if old["version"] != version:
        raise Stop(
            f"The name {brief(name)} is taken. If that bot is yours, run this in the folder where you "
            "first did.\nIf that folder is lost, or the bot is somebody else's, run this again with "
            f'--name "{free}".\nThe bot in this folder then replaces any that entered with your code.'
        )
    say(f"The name {brief(name)} is taken, so this bot is called {free}.")
    return free


def sign_in(arena: Arena, file: TokenFile, given_token: str | None, terms: Json) -> Json:
    """The user's bot, registered now if it was not before."""
    kept = file.kept
    for reference in filter(None, (kept.bot_id, kept.name)):
        if (found := arena.call("GET", bot_path(reference))).status == 200:
            break
    arena.token = clean_token(given_token or kept.token) if given_token or kept.token else ""
    if found.status != 200:
        return register(arena, file, bool(given_token), terms)

    bot = found.json
    if not arena.token or bot["house"]:
        raise name_is_taken(bot, file)
    # Nothing is changed of a bot that the arena calls by its URL.
    reply = arena.call("PATCH", bot_path(bot["id"]), terms if bot.get("kind") == "connected" else {})
    if reply.status == 401:
        if not given_token and kept.bot_id not in ("", bot["id"]) and (moved := has_moved(bot, file)):
            raise moved  # Another arena had this address before.
        which = "that token" if given_token else f"the token in {file.path}. It may have been replaced"
        raise Stop(
            f"The arena does not know {which}. If {brief(bot['name'])} is yours, {how_to_recover(bot)}."
        )
    if reply.status == 403:
        raise name_is_taken(bot, file)
    if reply.status != 200:
        raise Stop(reply.detail)
    if bot.get("kind") != "connected":
        raise Stop(
            f"The arena calls your bot {brief(bot['name'])} at its URL. Choose another name for this one."
        )
    if (kept.token, kept.bot_id) != (arena.token, bot["id"]):
        # The admin's token may change any bot, and must not replace the one token that can play this one.
        # This poll names a version that the bot does not have, so that it is handed no call.
        poll = {"wait_ms": 0, "version": os.urandom(8).hex()}
        if arena.call("POST", f"{bot_path(bot['id'])}/calls", poll).status == 403:
            raise Stop("Only its owner's token can connect a bot, and not even the admin's.")
        kept.token, kept.bot_id = arena.token, bot["id"]
        file.save()
    return bot


def register(arena: Arena, file: TokenFile, token_is_given: bool, terms: Json) -> Json:
    """The token is saved before the name is taken, so no interruption can leave a name that nobody holds."""
    kept = file.kept
    if arena.token and arena.call("GET", "/v1/bots/random").status == 401:
        if token_is_given:
            raise Stop("The arena does not know that token. Check it, or ask the organiser for another.")
        file.set_aside()
        say("The arena knows neither your bot nor its token any more, so it is registered again.")
        arena.token = ""
    if not arena.token:
        owner = arena.call("POST", "/v1/owners")
        if owner.status in (401, 403):
            raise Stop(
                "Registration is closed on this arena. Ask the organiser for a token, and add --token TOKEN."
            )
        if owner.status != 201:
            raise Stop(owner.detail)
        arena.token = clean_token(owner.json["token"])
    kept.token, kept.bot_id, kept.signing_secret = arena.token, "", ""
    file.save()
    reply = arena.call("POST", "/v1/bots", {"name": kept.name, "kind": "connected", **terms})
    # Someone may have been quicker, or this request may have been sent twice.
    if reply.status == 409 and arena.call("GET", bot_path(kept.name)).status == 200:
        token, arena.token = arena.token, ""
        return sign_in(arena, file, token, terms)
    if reply.status != 201:
        raise Stop(f"The bot could not be registered. {reply.detail}")
    kept.bot_id, kept.signing_secret = reply.json["id"], reply.json.get("signing_secret") or ""
    file.save()
    say(f"Registered. Your token is in {file.path}: keep that file, and show it to nobody.")
    return reply.json


def find_tournament(arena: Arena, typed: str) -> Json:
    """By its id, or by any address that holds it."""
    in_address = re.search(r"tournaments/([^/?#\s>\"']+)", typed)
    wanted = in_address[1] if in_address else typed.strip().strip("/").lower()
    reply = arena.call("GET", "/v1/tournaments/" + quote(wanted, safe="", errors="replace"))
    if reply.status != 200 or "id" not in reply.json:
        raise Stop(
            f"This arena has no tournament {wanted}. Give --enter the address of the tournament's page."
        )
    return reply.json


def has_entered(tournament: Json, bot_id: str) -> bool:
    return any(entrant["id"] == bot_id for entrant in tournament.get("entrants", ()))


def page_of(arena: Arena, tournament: Json) -> str:
    return f"{arena.origin}/tournaments/{quote(tournament['id'])}"


def why_not_entered(refusal: Reply, code: str | None) -> str:
    if refusal.json.get("code") != "wrong_entry_code":
        return refusal.detail
    wrong = "That entry code is wrong." if code else "It needs an entry code."
    return f"{wrong} Ask the organiser for it, and give it with --code."


def enter(arena: Arena, tournament: Json, bot_id: str, code: str | None) -> None:
    path, name = f"/v1/tournaments/{quote(tournament['id'])}", brief(tournament["name"])

    if not has_entered(tournament, bot_id):
        reply = arena.call(
            "POST", f"{path}/entries", {"bot": bot_id, **({"entry_code": code} if code else {})}
        )
        if reply.status >= 300 and not has_entered(tournament := arena.call("GET", path).json, bot_id):
            why = why_not_entered(reply, code)
            if tournament.get("status") != "scheduled":
                why = "It has already started. Ask the organiser for the next one."
            raise Stop(f"Your bot is registered, but could not enter {name}. {why}")
        if tournament["has_roster"]:
            say(REPLACES)
    say(f"Entered in {name}: {page_of(arena, tournament)}")


def go_on_after(arena: Arena, ended: Json, bot_id: str) -> None:
    """A class runs the first round's command all lesson, and the organiser enters its bots in later ones."""
    name, recent = brief(ended["name"]), arena.call("GET", "/v1/tournaments?limit=50").json.get("items", ())
    coming = [one for one in recent if not one["ended_at"] and has_entered(one, bot_id)]
    if not (coming or has_entered(ended, bot_id)):
        raise Stop(
            f"Your bot is registered, but could not enter {name}. It has already ended, without your bot. "
            "Ask the organiser for the command of the next one."
        )
    say(f"{name} has ended: {page_of(arena, ended)}")
    for tournament in coming:
        say(f"Entered in {brief(tournament['name'])}: {page_of(arena, tournament)}")
    if not coming:
        say("Your bot will play if the organiser starts another round with it.")


# The ladder


def find_ladder(arena: Arena, typed: str) -> Json:
    """By its id, its rules or the address of its page, or else the arena's first."""
    standing = [ladder["id"] for ladder in arena.call("GET", "/v1/ladders").json.get("items", ())]
    wanted = re.split("[/?#>]", typed.rpartition("ladders/")[2])[0].strip().lower()
    if not (wanted or standing):
        raise Stop("This arena has no ladder. Leave out --ladder, and --enter a tournament instead.")
    reply = arena.call("GET", f"/v1/ladders/{quote(wanted or standing[0], errors='replace')}?limit=1")
    if reply.status != 200:
        others = f", or one of these: {', '.join(standing)}" if standing else ""
        raise Stop(
            f"This arena has no ladder {wanted}. Give --ladder the address of a ladder's page{others}."
        )
    return reply.json


def local_time(timestamp: str) -> str:
    moment = datetime.fromisoformat(timestamp.replace("Z", "+00:00")).astimezone()
    return f"{moment:%A} {moment.day} {moment:%B %Y at %H:%M (%Z)}"


def too_late(ladder: Json) -> str:
    when = local_time(ladder["closes_at"])
    return f"It closed on {when}. If you entered it from another folder, that entry still counts."


def rating_in(row: Json) -> str:
    low, high = row["rating_interval"]
    return f"{row['rating']:.0f} ({low:.0f} to {high:.0f}) after {row['games']:,} games"


def notices(entry: Json) -> list[str]:
    """What an entrant of an organiser's ladder must know: when it closes, and which version counts."""
    counts, present = brief(entry["version"]), brief(entry["present_version"])
    if entry["ladder_status"] == "closed":
        result = f"Version {counts} had no rating by then."
        if entry["rating"] is not None:
            place = f"rank {entry['rank']}" if entry["rank"] else "too few for a rank"
            result = f"Version {counts} counts, with a rating of {rating_in(entry)}: {place}."
        final = "Later changes do not alter that. Stay connected only if the organiser is holding a final."
        return [f"The ladder closed on {local_time(entry['closes_at'])}.\n{result}\n{final}"]
    closes = "The ladder is open, and has no closing time yet."
    if entry["closes_at"]:
        closes = f"The ladder closes on {local_time(entry['closes_at'])}."
    if counts != present:
        which = (
            f"Version {counts} counts until version {present} is ranked, so leave this running until then."
        )
    elif entry["rank"]:
        which = f"Version {counts} is ranked, and counts. It keeps its rating if you disconnect."
    else:
        which = f"Version {counts} counts, but is not ranked yet, so leave this running until it is."
    return [closes, which, *([SOLVING] if entry["preparing"] == "solving_rules" else [])]


class Ladder:
    """Enters a bot. Then it prints the rating whenever the games have doubled, and each verdict once."""

    def __init__(self, arena: Arena, ladder: Json, bot_id: str, next_step: str) -> None:
        self._arena, self._ladder, self._bot_id = arena, ladder, quote(bot_id)
        self._path = f"/v1/ladders/{quote(ladder['id'])}"
        self._entry, self._next_step = f"{self._path}/entries/{self._bot_id}", next_step
        self._notices: list[str] = []

    def enter(self, code: str | None) -> None:
        name = brief(self._ladder["name"]) if self._ladder["owner_id"] else f"the {self._ladder['id']} ladder"
        body = {"entry_code": code} if code and self._ladder["needs_entry_code"] else None
        takes_code = self._ladder["has_roster"] and self._arena.call("GET", self._entry).status == 404
        reply = self._arena.call("PUT", self._entry, body)
        why = why_not_entered(reply, code)
        if reply.json.get("code") == "entry_closed":  # A bot that is on it may still be wanted for a final.
            why = too_late(self._arena.call("GET", f"{self._path}?limit=1").json)
            reply = self._arena.call("GET", self._entry)
        if reply.status >= 300:
            raise Stop(f"Your bot is registered, but could not enter {name}. {why}")
        has_played = reply.json["ladder_status"] == "open" and reply.json["versions"][-1]["games"]
        again = ", where this same version has played before" if has_played else ""
        say(f"On {name}{again}: {self._arena.origin}{self._path.removeprefix('/v1')}")
        if takes_code:
            say(REPLACES)
        self._announce(reply.json)

    def follow(self) -> None:
        games, said_at, pause = 0, 0, RATING_SECONDS
        verdicts: list[str | None] = []
        while (reply := self._arena.call("GET", self._entry)).status == 200:
            entry, present = reply.json, reply.json["versions"][-1]
            ranked, is_open = present["status"] == "ranked", entry["ladder_status"] == "open"
            resting = (ranked or not is_open) and present["games"] == games
            pause = min(2 * pause, RESTING_SECONDS) if resting else RATING_SECONDS
            games, verdict = present["games"], entry["comparison"] and entry["comparison"]["verdict"]
            news = is_open and ranked and verdict not in verdicts
            if is_open and present["rating"] is not None and (news or games >= 2 * said_at):
                said_at, place = games, f"rank {entry['rank']}" if ranked and entry["rank"] else "provisional"
                say(f"Rating {rating_in(present)}: {place}.")
            if news and verdict:
                say(verdict_in(entry["comparison"]))
            self._announce(entry)
            if news:
                if not verdicts:
                    say(f"{self._first_leak()}\n{self._next_step}")
                verdicts.append(verdict)
            self._arena.pause(pause)
        replaced = " Another bot may have entered with your code." if self._ladder["has_roster"] else ""
        say(f"Your bot has been taken off the ladder.{replaced}")

    def _announce(self, entry: Json) -> None:
        """Print each notice when it is new."""
        said, self._notices = self._notices, notices(entry) if self._ladder["owner_id"] else []
        for notice in self._notices:
            if notice not in said:
                say(notice)

    def _first_leak(self) -> str:
        leaks = self._arena.call("GET", f"{self._path}/leaks?bot={self._bot_id}").json
        for leak in leaks.get("findings", ()):
            cost = f"It costs {leak['cost_per_game']:.2%} of a win each game; your bot's page has an example."
            return f"Fix this first: {brief(leak['habit'])}.\n  {brief(leak['change'])}\n  {cost}"
        return "No leak was found."


def verdict_in(comparison: Json) -> str:
    (low, high), verdict = comparison["interval"], comparison["verdict"]
    words = VERDICTS[verdict].format(brief(comparison["than"]))
    more = " More games may tell." if verdict == "undecided" else ""
    return f"{words}: {comparison['difference']:+.0f} ({low:+.0f} to {high:+.0f}).{more}"


def batch_size_for(timings: list[float]) -> int:
    """How many decisions a bot can safely make under one deadline."""
    fitting = BATCH_SECONDS * len(timings) / max(sum(timings), 1e-9)
    return max(min(int(fitting), LARGEST_BATCH), 1)


def take_batches(arena: Arena, bot_id: str, bot: ProgramBot) -> None:
    """A quick bot spends nearly all of a match on trips to the arena, so it is rated sooner with fewer."""
    while len(bot.timings) < TIMED_DECISIONS:
        arena.pause(0.1)
    size = batch_size_for(bot.timings)
    if size > 1 and arena.call("PATCH", bot_path(bot_id), {"batch_size": size}).status == 200:
        say(f"Your bot is quick, so it will get up to {size} decisions a call. --batch-size 1 prevents that.")


# Playing


class Relay:
    """Carries calls and answers. The request that hands in an answer also waits for the next call."""

    def __init__(self, arena: Arena, bot_id: str, bot: ProgramBot | ServerBot, problems: Problems) -> None:
        self._arena, self._path, self._bot, self._problems = arena, bot_path(bot_id), bot, problems
        self._changed = threading.Condition()
        self._polls, self._most_polls = 0, min(bot.concurrency + 1, MOST_POLLS)
        self._in_hand: set[str] = set()
        self._failure: BaseException | None = None
        self._played_at = float("-inf")

    def run(self, chores: list[Callable[[], None]]) -> None:
        """The main thread only sleeps, since on Windows nothing else lets Ctrl-C in."""
        self._in_thread(self._keep_a_poll_open)
        self._in_thread(self._watch_faults, {identity(fault) for fault in self._faults()})
        self._in_thread(self._ping)
        for chore in chores:
            self._in_thread(chore)
        while self._failure is None:
            time.sleep(0.2)
            self._problems.sum_up()
        raise self._failure

    def _in_thread(self, work: Callable[..., object], *arguments: object) -> None:
        def guarded() -> None:
            try:
                work(*arguments)
            except BaseException as error:
                self._failure = error

        in_background(guarded)

    def _keep_a_poll_open(self) -> None:
        """A bot that nobody polls for is away."""
        while True:
            with self._changed:
                self._changed.wait_for(lambda: not self._polls)
            for call in self._exchange():
                self._in_thread(self._serve, call)

    def _serve(self, call: Json) -> None:
        while True:
            if not is_practice(call["body"]):
                if time.monotonic() - self._played_at > 60:
                    say("Playing.")
                self._played_at = time.monotonic()
            due = time.monotonic() + seconds_for(call["body"])
            answer = self._bot.answer(call["body"])
            answer["call_id"] = call["call_id"]
            with self._changed:
                self._in_hand.discard(call["call_id"])
            if not (calls := self._exchange(answer, due)):
                return
            call = calls[0]
            for other in calls[1:]:
                self._in_thread(self._serve, other)

    def _exchange(self, answer: Answer | None = None, due: float = 0.0) -> list[Json]:
        """Hand in an answer, as often as it takes. Returns the calls that are new."""
        with self._changed:
            waits = self._polls < self._most_polls
            self._polls += waits
        was_in_time = time.monotonic() < due

        def body_of_try(tries: int) -> Json:
            sent = answer
            # Lateness that is the network's doing must not cost a turn, so the call is handed back.
            if answer and tries and was_in_time and time.monotonic() > due - 0.2:
                sent = {"call_id": answer["call_id"], "away": True}
            # A try after a failure does not wait, so that the arena's return is known at once.
            wait_ms = int(POLL_SECONDS * 1000) if waits and not tries else 0
            return {
                "answers": [sent] if sent else [],
                "wait_ms": wait_ms,
                "version": self._bot.version or None,
            }

        try:
            reply = self._arena.insist("POST", f"{self._path}/calls", body_of_try)
        finally:
            with self._changed:
                self._polls -= waits
                if not self._polls:
                    self._changed.notify()
        with self._changed:
            calls = [call for call in reply.json.get("calls", ()) if call["call_id"] not in self._in_hand]
            self._in_hand.update(call["call_id"] for call in calls)
        if reply.status in (400, 413, 422) and answer and "reply" in answer:
            problem = f"The arena could not read your bot's reply. {reply.detail}"
            self._problems.report("unreadable", problem)
            return self._exchange({"call_id": answer["call_id"], "error": brief(problem, 200)}, due)
        if reply.status == 401:
            raise Stop(
                "The arena no longer knows your token. Ask the organiser for one, and give it with --token."
            )
        if reply.status == 404:
            raise Stop(
                "Your bot has been deleted from the arena. Run this command again to register it anew."
            )
        if reply.json.get("code") == "version_replaced":
            raise Stop(
                "Your bot has another version now, perhaps running in another window, so this one stops."
            )
        if reply.status != 200:
            raise Stop(f"The arena refused to hand out calls. {reply.detail}")
        return calls

    def _ping(self) -> None:
        """One practice call by the whole way round, so that a mistake shows before any game does."""
        reply = self._arena.try_once("POST", f"{self._path}/ping")
        if not isinstance(reply, Reply) or reply.status != 200:
            return
        if reply.json["ok"]:
            say("Your bot answered a practice call, and is ready. Leave this running; Ctrl-C stops it.")
        else:
            say(f"Your bot failed a practice call. {brief(reply.json['fault']['detail'])}")

    def _faults(self) -> list[Json]:
        faults: list[Json] = self._arena.call("GET", f"{self._path}/faults?limit=50").json.get("items", [])
        return faults

    def _watch_faults(self, seen: set[str]) -> None:
        """Only the arena knows that an answer was late or illegal."""
        while True:
            self._arena.pause(FAULTS_SECONDS)
            if time.monotonic() - self._played_at > 40:  # Longer than any deadline.
                continue
            faults = self._faults()
            for fault in reversed(faults):
                if identity(fault) not in seen:
                    self._report(fault)
            seen = {identity(fault) for fault in faults}

    def _report(self, fault: Json) -> None:
        line = f"Fault ({brief(fault['kind'])}): {brief(fault['detail'])}"
        sent = fault.get("reply") or ""
        details = "" if sent in fault["detail"] else f"  Your bot sent: {brief(sent)}\n"
        if fault["kind"] == "illegal_action":
            legal = [[action["type"], action["keep"]] for action in fault["request"]["legal_actions"]]
            details += f"  Legal actions: {brief(', '.join(f'{kind} {keep}' for kind, keep in legal))}\n"
        details += f"  Match: {self._arena.origin}/matches/{brief(fault['match_id'])}"
        self._problems.report(f"fault {fault['kind']}", line, details)


def identity(fault: Json) -> str:
    return f"{fault['match_id']} {fault['game']} {fault['at']} {fault['request'].get('decision')}"


def advice_on_quotes(words: list[str], extra: list[str]) -> str:
    """For a value that the shell has split at its spaces. `extra` are the words that no option took."""
    quoted = []
    for option, value in re.findall(r"(--(?:name|code|version))[=\0](.*?)(?=\0--|$)", "\0".join(words)):
        if "\0" in value and value.rpartition("\0")[2] in extra:
            quoted.append(option + ' "' + brief(value.replace("\0", " ")) + '"')
    return f"Put quotes around a value that has spaces: {' '.join(quoted)}" if quoted else ""


def parse(arguments: list[str] | None, program: str | None) -> argparse.Namespace:
    def count(typed: str) -> int:
        if (number := int(typed.replace(",", ""))) < 1:
            raise ValueError
        return number

    parser = argparse.ArgumentParser(program, description="Connect a bot on this computer to a Farkle arena.")
    add = parser.add_argument
    add("arena", metavar="ARENA", help="the arena's address")
    add(
        "bot",
        metavar="BOT",
        help="FILE.py[:decide], FILE.js, FILE.java, a program, a folder, cmd:COMMAND, a URL",
    )
    add("--name", required=True, help="the bot's name in the arena; the first run registers it")
    add("--enter", metavar="TOURNAMENT", help="a tournament to enter: its id, or the address of its page")
    add("--code", help="the entry code of that tournament or ladder")
    add(
        "--ladder", nargs="?", const="", metavar="ID", help="enter the arena's first ladder, or the one named"
    )
    add("--version", metavar="V", help="a label for this version of the bot (default: a digest of its files)")
    add("--token", help="a token from the organiser; it is kept for later runs")
    add("--moved-from", metavar="ADDRESS", help="the arena's old address, to reuse the token saved for it")
    add("--concurrency", type=count, metavar="N", help="calls at once (default: 1, or 4 for a URL)")
    add(
        "--batch-size",
        type=count,
        metavar="N",
        help="decisions in one call (default: 1, or more for a fast program on a ladder)",
    )
    add("--secret", help="signs calls to a URL (default: FARKLE_SIGNING_SECRET, or the bot's own)")
    words = sys.argv[1:] if arguments is None else arguments
    options, extra = parser.parse_known_args(words)
    if extra and (advice := advice_on_quotes(words, extra)):
        parser.exit(2, advice + "\n")
    if extra:
        parser.error(f"unrecognized arguments: {' '.join(extra)}")
    if options.code and not (options.enter or options.ladder):
        parser.error("--code goes with --enter TOURNAMENT or --ladder ID")
    if not options.name.strip():
        parser.error("--name may not be empty")
    if options.version is not None and not options.version.strip():
        parser.error("--version may not be empty")
    return options


def connect(
    arena: Arena, bot: ProgramBot | ServerBot, options: argparse.Namespace, problems: Problems
) -> None:
    name, batch_size = options.name.strip(), options.batch_size or 1
    if secret := options.secret or os.environ.get("FARKLE_SIGNING_SECRET"):
        signing_key(secret)

    arena.trusted = bool(TokenFile(arena.origin, name).kept.token)
    arena.greet()
    file = TokenFile(arena.origin, name)  # The greeting may have led to the arena's HTTPS address.
    if options.moved_from:
        carry_over(arena, file, options.moved_from)
    tournament = find_tournament(arena, options.enter) if options.enter else {}
    ladder = {} if options.ladder is None else find_ladder(arena, options.ladder)
    if options.code and not (tournament or ladder["owner_id"]):
        raise Stop(f"The {ladder['id']} ladder takes no code. Give --ladder the address of your own ladder.")
    is_new = not (file.kept.token or options.token)
    if is_new and not tournament and ladder.get("status") == "closed":
        raise Stop(f"No new bot can enter {brief(ladder['name'])}. {too_late(ladder)}")
    bot.version = (options.version or bot.version).strip()
    if isinstance(bot, ProgramBot):  # One that does not start must not replace a version that works.
        bot.start(practice_request(arena), batch_size)
    takes_entries = [one for one in (tournament, ladder) if one.get("status") in ("scheduled", "open")]
    if is_new and options.code and any(one["has_roster"] for one in takes_entries):
        file.kept.name = name_after_lost_folder(arena, file, bot.version)
    terms = {"max_concurrency": bot.concurrency, "batch_size": batch_size, "version": bot.version or None}
    registered = sign_in(arena, file, options.token, terms)
    if isinstance(bot, ServerBot):  # A server may check signatures, so its practice call needs the secret.
        bot.secret = secret or file.kept.signing_secret
        bot.start(practice_request(arena), batch_size)

    named = f"{brief(registered['name'])}, version {brief(bot.version or registered['version'])}"
    on_ladder = f"?ladder={quote(ladder['id'])}" if ladder else ""
    say(f"The page of {named}: {arena.origin}/bots/{quote(registered['id'])}{on_ladder}")
    if tournament and tournament["ended_at"]:
        go_on_after(arena, tournament, registered["id"])
    elif tournament:
        enter(arena, tournament, registered["id"], options.code)
    elif "/tournaments/" in options.arena:
        say("To enter that tournament, give its address after --enter as well.")
    chores: list[Callable[[], None]] = []
    if ladder:
        label = " with a new --version" if options.version or not bot.version else ""
        next_step = f"To try a change: press Ctrl-C, edit your bot, and run this again{label}."
        entry = Ladder(arena, ladder, registered["id"], next_step)
        entry.enter(options.code)
        chores.append(entry.follow)
        if isinstance(bot, ProgramBot) and not options.batch_size:
            chores.append(partial(take_batches, arena, registered["id"], bot))
    elif "/ladders/" in options.arena:
        say("To enter that ladder, give its address after --ladder as well.")
    say("Waiting for calls.")
    Relay(arena, registered["id"], bot, problems).run(chores)


def main(arguments: list[str] | None = None, program: str | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # Not every console can show every name.
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    options, problems = parse(arguments, program), Problems()
    for name in ("SIGTERM", "SIGHUP"):  # Treat these as Ctrl-C, so that the bot's processes are stopped too.
        with suppress(AttributeError, ValueError):  # Windows has no SIGHUP, and a thread may set no handler.
            if signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
                signal.signal(getattr(signal, name), signal.default_int_handler)
    try:
        if os.path.exists(options.arena) and Path(options.arena).suffix.lower() in (".py", *INTERPRETERS):
            raise Stop("The arena's address comes first, and then the bot.")
        # In a notebook the process lives on, and so would the threads that poll.
        bot = open_bot(options.bot, options.concurrency, problems)
        with closing(bot), closing(Arena(options.arena)) as arena:
            connect(arena, bot, options, problems)
    except Stop as stop:
        say(str(stop).rstrip(), sys.stderr)
        return 1
    except KeyboardInterrupt:
        problems.sum_up(older_than=0)
        say("Stopped. The same command brings your bot back.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
