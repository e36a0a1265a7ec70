"""Connects a bot on this computer to a Farkle arena. It needs Python 3.9 or later, and no open port.

    python3 connect.py ARENA bot.py --name NAME --ladder
    python3 connect.py ARENA bot.py --name NAME --enter TOURNAMENT
    python3 connect.py ARENA http://127.0.0.1:8001/ --name NAME

It polls the arena for your bot's calls, and sends back the answers. You need not read or change this file.
"""

from __future__ import annotations

import argparse
import base64
import ctypes
import hashlib
import hmac
import io
import ipaddress
import json
import os
import random
import re
import socket
import ssl
import sys
import tempfile
import threading
import time
import traceback
import unicodedata
import urllib.request
from codecs import BOM_UTF8
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from email.utils import parsedate_to_datetime
from functools import partial
from http.client import HTTPConnection, HTTPException, HTTPMessage, HTTPSConnection
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any, NamedTuple, TextIO, TypedDict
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
REPEAT_SECONDS = 15.0  # The same trouble is printed no more often than this.
TIMED_DECISIONS = 200  # About four games. On a ladder, a function's batch size is then chosen,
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

Json = dict[str, Any]


class Stop(Exception):
    """Something that trying again will not fix. Its text says what to do."""


class Closed(Exception):
    """The program is stopping. This ends each thread that would talk to the arena again."""


class Answer(TypedDict, total=False):
    call_id: str
    reply: object
    error: str
    late: bool
    away: bool
    retry_after_ms: int


# Printing


def say(text: str, stream: TextIO | None = None) -> None:
    """Control characters are spelled out, so that no text from elsewhere can steer the terminal."""
    shown = "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)
    with suppress(OSError):  # The bot plays on, though nobody reads.
        print(shown + "\n", end="", file=stream, flush=True)  # One write, which threads cannot split.


def brief(text: object, most: int = 300) -> str:
    line = " ".join(str(text).split())
    return line if len(line) <= most else line[:most] + "..."


class Troubles:
    """Prints each kind of trouble when it first happens, and then now and again with a count."""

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
        with suppress(ValueError, RecursionError):
            if isinstance(parsed := json.loads(self.body), dict):
                return parsed
        return {}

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


# The bot: a Python file, or a server on this computer


class Decision(threading.Thread):
    """One call of the user's function, in a thread that can be left behind if it hangs."""

    def __init__(self, work: Callable[[], Answer]) -> None:
        super().__init__(daemon=True)
        self._work, self.answer = work, Answer()

    def run(self) -> None:
        with suppress(Abandoned):
            self.answer = self._work()

    def whereabouts(self) -> str:
        frame = sys._current_frames().get(self.ident or 0) if self.is_alive() else None
        return users_lines(traceback.extract_stack(frame)) if frame else ""

    def abandon(self) -> None:
        """Or an endless loop would take the processor from every later decision."""
        ctypes.pythonapi.PyThreadState_SetAsyncExc(
            ctypes.c_ulong(self.ident or 0), ctypes.py_object(Abandoned)
        )


class Abandoned(BaseException):
    """Raised inside a decision that has been given up."""


def users_lines(stack: traceback.StackSummary) -> str:
    """A stack without this program's part of it."""
    ours = (__file__, threading.__file__)
    theirs = [line for line in stack if line.filename not in ours and not line.filename.startswith("<frozen")]
    return "".join(traceback.format_list(theirs[-20:]))


def users_traceback(error: BaseException) -> str:
    described = traceback.TracebackException.from_exception(error)
    cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    lines = users_lines(described.stack) + "".join(described.format_exception_only())
    return lines + (f"It followed from {brief(repr(cause))}" if cause else "")


def load_function(path: Path, name: str) -> Callable[[Json], object]:
    """As `import` would: files beside it can be imported, and its `__main__` block does not run."""
    module_name = f"{path.stem}_bot" if path.stem in sys.modules else path.stem
    spec = spec_from_file_location(module_name, path.resolve())
    if not (path.is_file() and spec and spec.loader):
        raise Stop(f"There is no Python file {path}. This command was run in {Path.cwd()}.")
    sys.path.insert(0, str(path.resolve().parent))
    sys.argv = [str(path)]
    sys.dont_write_bytecode = True  # Or an edit within a second of the last might not be seen.
    module = sys.modules[module_name] = module_from_spec(spec)
    slow = threading.Timer(
        OVERTIME_SECONDS,
        say,
        [f'{path} is still loading. If it starts a server, put that under `if __name__ == "__main__":`.'],
    )
    slow.daemon = True
    slow.start()
    try:
        spec.loader.exec_module(module)
    except SystemExit as error:
        raise Stop(f"{path} called sys.exit while it was being loaded:\n{users_traceback(error)}") from None
    except Exception as error:
        raise Stop(f"{path} could not be loaded:\n{users_traceback(error)}") from None
    finally:
        slow.cancel()
    function: Callable[[Json], object] | None = getattr(module, name, None)
    if not callable(function):
        raise Stop(f"{path} has no function {name}. Write `def {name}(request):`, or name yours: {path}:NAME")
    return function


def sources_beside(path: Path) -> list[bytes]:
    """Those of the other Python files in its folder that have been imported."""
    names = {getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())}
    files = {Path(name) for name in names if isinstance(name, str) and name.endswith(".py")}
    others = files - {path, Path(__file__), Path(__file__).resolve()}
    return [file.read_bytes() for file in sorted(others) if file.parent == path.parent and file.is_file()]


def version_of(function: str, sources: list[bytes]) -> str:
    """The same however an editor marks the start of a file, or ends its lines."""
    texts = [b"\n".join(source.removeprefix(BOM_UTF8).rstrip().splitlines()) for source in sources]
    return hashlib.sha256(b"\0".join([function.encode(), *texts])).hexdigest()[:7]


class FileBot:
    """The arena sends no more calls at once than may run at once, so none spends its time in a queue."""

    def __init__(self, path: Path, name: str, concurrency: int | None, troubles: Troubles) -> None:
        file = path.resolve()
        source = file.read_bytes() if os.access(file, os.R_OK) and file.is_file() else b""  # Before any edit.
        self._decide, self._name, self._troubles = load_function(path, name), name, troubles
        self.version = version_of(name, [source, *sources_beside(file)])
        self.concurrency = concurrency or 1  # So that the function need not be safe for threads.
        self._free = threading.Semaphore(self.concurrency)
        self._timings: list[float] = []
        self.timed = False  # Enough decisions have been timed to choose a batch size.

    def batch_size(self) -> int:
        """How many decisions it can safely make under one deadline."""
        fitting = BATCH_SECONDS * len(self._timings) / max(sum(self._timings), 1e-9)
        return max(min(int(fitting), LARGEST_BATCH), 1)

    def answer(self, body: Any) -> Answer:
        due = time.monotonic() + seconds_for(body)
        if not self._free.acquire(timeout=seconds_for(body)):  # An earlier decision has overrun.
            return {"late": True}
        decision = Decision(lambda: self._answer(body))
        decision.start()
        if is_practice(body):
            decision.join(OVERTIME_SECONDS)
            self._see_out(decision, due - time.monotonic())
        else:
            decision.join(due - time.monotonic())
            if decision.is_alive():
                threading.Thread(target=self._see_out, args=(decision, OVERTIME_SECONDS), daemon=True).start()
            else:
                self._free.release()
        return decision.answer or {"late": True}

    def _see_out(self, decision: Decision, seconds: float) -> None:
        """Give a slow decision a while longer, since it may be loading something, and then its place away."""
        if lines := decision.whereabouts():
            self._troubles.report("slow", f"{self._name} is taking too long.", f"It is here:\n{lines}")
        decision.join(seconds)
        if decision.is_alive():
            advice = f"Does it loop or wait for ever?\n{decision.whereabouts()}"
            self._troubles.report("stuck", f"{self._name} did not return, and was stopped.", advice)
            decision.abandon()
        self._free.release()

    def _answer(self, body: Any) -> Answer:
        if isinstance(body, list):  # One failure does not spoil the rest of a batch.
            return {"reply": [answer.get("reply", answer) for answer in map(self._answer, body)]}
        request = encoded(body)  # As it was before the function could change it.
        try:
            action = self._decide_and_time(body)
        except Abandoned:
            raise
        except BaseException as error:
            did = "called sys.exit" if isinstance(error, SystemExit) else f"raised {brief(repr(error), 100)}"
            place = traceback.extract_tb(error.__traceback__)[-1]
            kind = f"{type(error)} {place.filename} {place.lineno}"
            details = f"{users_traceback(error).rstrip()}\nThe request was: {request.decode()}"
            return self._failed(kind, f"{self._name} {did}.", details)
        advice = 'Return one of request["legal_actions"].'
        if action is None:
            return self._failed("none", f"{self._name} returned nothing.", advice)
        try:
            return {"reply": json.loads(json.dumps(action, allow_nan=False))}
        except (TypeError, ValueError, RecursionError) as error:
            return self._failed("json", f"What {self._name} returned is not JSON: {brief(error)}.", advice)

    def _decide_and_time(self, request: Json) -> object:
        counts, began = not (self.timed or is_practice(request)), time.perf_counter()
        try:
            return self._decide(request)
        finally:
            if counts:
                self._timings.append(time.perf_counter() - began)
                self.timed = len(self._timings) >= TIMED_DECISIONS

    def _failed(self, kind: str, line: str, details: str) -> Answer:
        self._troubles.report(kind, line, details)
        return {"error": line}


class ServerBot:
    """Calls a bot's own server as the arena would, signature and all, and never through a proxy."""

    def __init__(self, url: SplitResult, concurrency: int | None, troubles: Troubles) -> None:
        # Windows takes 2 s to report a closed port, which would make a restart look like a slow answer.
        self._server = Server(url, None, 0.25 if is_this_computer(url.hostname or "") else SILENCE_SECONDS)
        self._path = quote((url.path or "/") + (f"?{url.query}" if url.query else ""), "/?&=%:@+,;!$'()*")
        self._headers, self._troubles = credentials(url, "Authorization"), troubles
        self._outage = Outage("Your bot is answering again.")
        self.concurrency, self.secret, self.version = concurrency or 4, "", ""
        self._has_answered = False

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
        self._troubles.report(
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


def first_request(body: Any) -> Json:
    request: Json = body[0] if isinstance(body, list) else body
    return request


def is_practice(body: Any) -> bool:
    return bool(first_request(body).get("practice"))


def as_practice(body: Any) -> Any:
    """A practice call with the position of a real one. It is a copy, since a bot may change its request."""
    request = json.loads(encoded(first_request(body)))
    request.update(practice=True, game_id=os.urandom(12).hex(), last_fault=None)
    return [request] if isinstance(body, list) else request


def seconds_for(body: Any) -> float:
    """How long an answer is waited for: until just past the deadline."""
    return PRACTICE_SECONDS if is_practice(body) else float(first_request(body)["timeout_ms"]) / 1000 + 0.02


def open_bot(typed: str, concurrency: int | None, troubles: Troubles) -> FileBot | ServerBot:
    typed = typed.strip()
    if "://" not in typed:
        # The colon of a Windows drive is not the one before a function's name.
        if named := re.fullmatch(r"(.+\.pyw?)(?::(\w+))?", typed, re.IGNORECASE):
            return FileBot(Path(named[1]).expanduser(), named[2] or "decide", concurrency, troubles)
        if not re.match(r"[\w.\[\]:-]+:\d+(/|$)", typed):
            raise Stop(
                f"BOT must be a Python file, such as bot.py, or a running bot's address. {typed} is neither."
                "\nStart a bot in another language yourself, and give its address: http://127.0.0.1:8001/"
            )
    return ServerBot(read_url(typed, "BOT"), concurrency, troubles)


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
            with open(descriptor, "w", encoding="utf-8") as file:
                json.dump(asdict(self.kept), file, indent=1)
                file.flush()
                os.fsync(descriptor)
            os.replace(draft, self.path)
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
    return f"ask the organiser for a new one ({reissue}), and give it once with --token"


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


def enter(arena: Arena, tournament: Json, bot_id: str, code: str | None) -> None:
    path, name = f"/v1/tournaments/{quote(tournament['id'])}", brief(tournament["name"])

    if not has_entered(tournament, bot_id):
        reply = arena.call(
            "POST", f"{path}/entries", {"bot": bot_id, **({"entry_code": code} if code else {})}
        )
        if reply.status >= 300 and not has_entered(tournament := arena.call("GET", path).json, bot_id):
            why = reply.detail
            if tournament.get("status") != "scheduled":
                why = "It has already started. Ask the organiser for the next one."
            elif reply.json.get("code") == "wrong_entry_code":
                wrong = "That entry code is wrong." if code else "It needs an entry code."
                why = f"{wrong} Ask the organiser for it, and give it with --code."
            raise Stop(f"Your bot is registered, but could not enter {name}. {why}")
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


def find_ladder(arena: Arena, typed: str) -> str:
    """By its rules or the address of its page, or else the arena's first."""
    ladders = [ladder["rules"] for ladder in arena.call("GET", "/v1/ladders").json.get("items", ())]
    if not ladders:
        raise Stop("This arena has no ladder. Leave out --ladder, and --enter a tournament instead.")
    wanted = re.split("[/?#]", typed.rpartition("ladders/")[2])[0].strip() or ladders[0]
    reply = arena.call("GET", f"/v1/ladders/{quote(wanted, errors='replace')}?limit=1")
    if reply.status != 200:
        raise Stop(f"This arena has no ladder {wanted}. Give --ladder one of these: {', '.join(ladders)}.")
    return str(reply.json["rules"])


class Ladder:
    """Enters a bot. Then it prints the rating whenever the games have doubled, and each verdict once."""

    def __init__(self, arena: Arena, rules: str, bot_id: str, next_step: str) -> None:
        self._arena, self._path, self._bot_id = arena, f"/v1/ladders/{quote(rules)}", quote(bot_id)
        self._entry, self._next_step = f"{self._path}/entries/{self._bot_id}", next_step
        if (reply := arena.call("PUT", self._entry)).status >= 300:
            raise Stop(f"Your bot is registered, but could not enter the {rules} ladder. {reply.detail}")
        again = ", where this same version has played before" if reply.json["games"] else ""
        say(f"On the {rules} ladder{again}: {arena.origin}{self._path.removeprefix('/v1')}")

    def follow(self) -> None:
        games, said_at, pause = 0, 0, RATING_SECONDS
        verdicts: list[str | None] = []
        while (reply := self._arena.call("GET", self._entry)).status == 200:
            entry, ranked = reply.json, reply.json["status"] == "ranked"
            pause = min(2 * pause, RESTING_SECONDS) if ranked and entry["games"] == games else RATING_SECONDS
            games, comparison = entry["games"], entry["comparison"]
            verdict = comparison and comparison["verdict"]
            news = ranked and verdict not in verdicts
            if entry["rating"] is not None and (news or games >= 2 * said_at):
                said_at, place = games, f"rank {entry['rank']}" if ranked else entry["status"]
                low, high = entry["rating_interval"]
                say(f"Rating {entry['rating']:.0f} ({low:.0f} to {high:.0f}) after {games:,} games: {place}.")
            if news:
                if comparison:
                    low, high = comparison["interval"]
                    words = VERDICTS[verdict].format(brief(comparison["than"]))
                    more = " More games may tell." if verdict == "undecided" else ""
                    say(f"{words}: {comparison['difference']:+.0f} ({low:+.0f} to {high:+.0f}).{more}")
                if not verdicts:
                    say(f"{self._first_leak()}\n{self._next_step}")
                verdicts.append(verdict)
            self._arena.pause(pause)
        say("Your bot has been taken off the ladder.")

    def _first_leak(self) -> str:
        leaks = self._arena.call("GET", f"{self._path}/leaks?bot={self._bot_id}").json
        for leak in leaks.get("findings", ()):
            cost = f"It costs {leak['cost_per_game']:.2%} of a win each game; your bot's page has an example."
            return f"Fix this first: {brief(leak['habit'])}.\n  {brief(leak['change'])}\n  {cost}"
        return "No leak was found."


def take_batches(arena: Arena, bot_id: str, bot: FileBot) -> None:
    """A quick bot spends nearly all of a match on trips to the arena, so it is rated sooner with fewer."""
    while not bot.timed:
        arena.pause(0.1)
    if (size := bot.batch_size()) > 1 and arena.call(
        "PATCH", bot_path(bot_id), {"batch_size": size}
    ).status == 200:
        say(f"Your bot is quick, so it will get up to {size} decisions a call. --batch-size 1 prevents that.")


# Playing


class Relay:
    """Carries calls and answers. The request that hands in an answer also waits for the next call."""

    def __init__(self, arena: Arena, bot_id: str, bot: FileBot | ServerBot, troubles: Troubles) -> None:
        self._arena, self._path, self._bot, self._troubles = arena, bot_path(bot_id), bot, troubles
        self._changed = threading.Condition()
        self._polls, self._most_polls = 0, min(bot.concurrency + 1, MOST_POLLS)
        self._in_hand: set[str] = set()
        self._failure: BaseException | None = None
        self._played_at = float("-inf")
        self._practice_begun, self._practised = False, threading.Event()

    def run(self, chores: list[Callable[[], None]]) -> None:
        """The main thread only sleeps, since on Windows nothing else lets Ctrl-C in."""
        self._in_thread(self._keep_a_poll_open)
        self._in_thread(self._watch_faults, {identity(fault) for fault in self._faults()})
        self._in_thread(self._ping)
        for chore in chores:
            self._in_thread(chore)
        while self._failure is None:
            time.sleep(0.2)
            self._troubles.sum_up()
        raise self._failure

    def _in_thread(self, work: Callable[..., object], *arguments: object) -> None:
        def guarded() -> None:
            try:
                work(*arguments)
            except BaseException as error:
                self._failure = error

        threading.Thread(target=guarded, daemon=True).start()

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
            answer = self._answer(call["body"])
            answer["call_id"] = call["call_id"]
            with self._changed:
                self._in_hand.discard(call["call_id"])
            if not (calls := self._exchange(answer, due)):
                return
            call = calls[0]
            for other in calls[1:]:
                self._in_thread(self._serve, other)

    def _answer(self, body: Any) -> Answer:
        """A bot's first call is a practice call, since it may be slow while the bot loads what it needs.

        After a restart in mid-match the arena may send none, so one is made here. The real call is handed
        back only if that is slow, because a hand-back costs a turn once the arena's patience is spent.
        """
        with self._changed:
            first, self._practice_begun = not self._practice_begun, True
        if is_practice(body):
            answer = self._bot.answer(body)
            self._practised.set()
            return answer
        if first:
            self._in_thread(self._answer, as_practice(body))
        return self._bot.answer(body) if self._practised.wait(seconds_for(body) / 10) else {"away": True}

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
            self._troubles.report("unreadable", problem)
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
        self._troubles.report(f"fault {fault['kind']}", line, details)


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
    add("bot", metavar="BOT", help="FILE.py[:decide], or the address of a bot that is running here")
    add("--name", required=True, help="the bot's name in the arena; the first run registers it")
    add("--enter", metavar="TOURNAMENT", help="a tournament to enter: its id, or the address of its page")
    add("--code", help="that tournament's entry code")
    add("--ladder", nargs="?", const="", metavar="RULES", help="enter the ladder, and print the bot's rating")
    add("--version", metavar="V", help="a label for this version of the bot (default: a hash of the file)")
    add("--token", help="a token from the organiser; it is kept for later runs")
    add("--moved-from", metavar="ADDRESS", help="the arena's old address, to reuse the token saved for it")
    add("--concurrency", type=count, metavar="N", help="calls at once (default: 1 for a file, 4 for a URL)")
    add(
        "--batch-size",
        type=count,
        metavar="N",
        help="decisions in one call (default: 1, or more for a fast file on a ladder)",
    )
    add("--secret", help="signs calls to a URL (default: FARKLE_SIGNING_SECRET, or the bot's own)")
    words = sys.argv[1:] if arguments is None else arguments
    options, extra = parser.parse_known_args(words)
    if extra and (advice := advice_on_quotes(words, extra)):
        parser.exit(2, advice + "\n")
    if extra:
        parser.error(f"unrecognized arguments: {' '.join(extra)}")
    if options.code and not options.enter:
        parser.error("--code goes with --enter TOURNAMENT")
    if not options.name.strip():
        parser.error("--name may not be empty")
    if options.version is not None and not options.version.strip():
        parser.error("--version may not be empty")
    return options


def connect(arena: Arena, options: argparse.Namespace, troubles: Troubles) -> None:
    name, folder = options.name.strip(), Path.cwd()
    bot = open_bot(options.bot, options.concurrency, troubles)
    bots_folder = Path.cwd()  # Its file may have changed folder as it loaded.
    os.chdir(folder)
    if secret := options.secret or os.environ.get("FARKLE_SIGNING_SECRET"):
        signing_key(secret)

    arena.trusted = bool(TokenFile(arena.origin, name).kept.token)
    arena.greet()
    file = TokenFile(arena.origin, name)  # The greeting may have led to the arena's HTTPS address.
    if options.moved_from:
        carry_over(arena, file, options.moved_from)
    tournament = find_tournament(arena, options.enter) if options.enter else None
    rules = None if options.ladder is None else find_ladder(arena, options.ladder)
    bot.version = (options.version or bot.version).strip()
    terms = {
        "max_concurrency": bot.concurrency,
        "batch_size": options.batch_size or 1,
        "version": bot.version or None,
    }
    registered = sign_in(arena, file, options.token, terms)
    os.chdir(bots_folder)
    if isinstance(bot, ServerBot):
        bot.secret = secret or file.kept.signing_secret
    named = f"{brief(registered['name'])}, version {brief(bot.version or registered['version'])}"
    on_ladder = f"?ladder={quote(rules)}" if rules else ""
    say(f"The page of {named}: {arena.origin}/bots/{quote(registered['id'])}{on_ladder}")
    if tournament and tournament["ended_at"]:
        go_on_after(arena, tournament, registered["id"])
    elif tournament:
        enter(arena, tournament, registered["id"], options.code)
    elif "/tournaments/" in options.arena:
        say("To enter that tournament, give its address after --enter as well.")
    label = " with a new --version" if options.version or isinstance(bot, ServerBot) else ""
    next_step = f"To try a change: press Ctrl-C, edit your bot, and run this again{label}."
    chores = [Ladder(arena, rules, registered["id"], next_step).follow] if rules else []
    if rules and isinstance(bot, FileBot) and not options.batch_size:
        chores.append(partial(take_batches, arena, registered["id"], bot))
    say("Waiting for calls.")
    Relay(arena, registered["id"], bot, troubles).run(chores)


def main(arguments: list[str] | None = None, program: str | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # Not every console can show every name.
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    options, troubles = parse(arguments, program), Troubles()
    try:
        if options.arena.lower().endswith(".py") and Path(options.arena).exists():
            raise Stop("The arena's address comes first, and then the bot.")
        # In a notebook the process lives on, and so would the threads that poll.
        with closing(Arena(options.arena)) as arena:
            connect(arena, options, troubles)
    except Stop as stop:
        say(str(stop).rstrip(), sys.stderr)
        return 1
    except KeyboardInterrupt:
        troubles.sum_up(older_than=0)
        say("Stopped. The same command brings your bot back.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
