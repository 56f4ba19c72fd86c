#!/usr/bin/env python3
"""Run 60 clients against a loopback server, before and after `jitterlint --fix`, and print what the server counted."""

import argparse
import difflib
import runpy
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections import Counter
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

CLIENT = Path(__file__).with_name("client.py")
CLIENTS = 60
# Long enough for a random first delay and then the longest jittered period.
DEADLINE_SECONDS = 75


class CountingServer(HTTPServer):
    """Counts calls by the second, until it has heard from every client."""

    # The whole herd must fit in the listen queue, or the kernel would spread it for us.
    request_queue_size = 2 * CLIENTS

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.started = time.monotonic()
        self.calls: Counter[int] = Counter()
        self.heard: set[str] = set()
        self.heard_all = threading.Event()

    def count(self, client: str) -> None:
        if self.heard_all.is_set():
            return
        self.calls[int(time.monotonic() - self.started)] += 1
        self.heard.add(client)
        if len(self.heard) == CLIENTS:
            self.heard_all.set()


class Handler(BaseHTTPRequestHandler):
    server: CountingServer

    def do_GET(self) -> None:
        self.server.count(self.path)
        self.send_response(HTTPStatus.NO_CONTENT)
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        """The counts are the only output."""


def fix_a_copy(jitterlint: str, folder: Path) -> Path:
    copy = Path(shutil.copy(CLIENT, folder))
    outcome = subprocess.run([jitterlint, "--fix"], cwd=folder, capture_output=True, text=True, timeout=60)
    before, after = (path.read_text().splitlines() for path in (CLIENT, copy))
    if outcome.returncode != 0 or before == after:
        sys.exit(f"jitterlint --fix did not fix the client:\n{outcome.stdout}{outcome.stderr}")
    print("jitterlint --fix changed client.py:")
    print(*(line for line in difflib.ndiff(before, after) if line.startswith(("-", "+"))), sep="\n")
    return copy


def start_fleet(client: Path) -> CountingServer:
    """Start a server and its clients. All are daemon threads, so they end with the process."""
    poll = runpy.run_path(str(client))["poll_settings"]
    server = CountingServer()
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for number in range(CLIENTS):
        threading.Thread(target=poll, args=[f"http://127.0.0.1:{server.server_port}/{number}"], daemon=True).start()
    return server


def report(name: str, calls: Counter[int]) -> None:
    print(f"\n{name}: peak of {max(calls.values())} calls in one second")
    for second in range(min(calls), max(calls) + 1):
        print(f"{second:4} s {calls[second]:3} {'#' * calls[second]}".rstrip())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jitterlint", default="jitterlint", metavar="PATH", help="the binary (default: from PATH)")
    jitterlint = shutil.which(parser.parse_args().jitterlint)
    if jitterlint is None:
        parser.error("jitterlint was not found: install it, or pass --jitterlint target/debug/jitterlint")

    # A proxy named in the environment must not get these calls.
    urllib.request.install_opener(urllib.request.build_opener(urllib.request.ProxyHandler({})))
    with tempfile.TemporaryDirectory() as folder:
        fixed = fix_a_copy(str(Path(jitterlint).absolute()), Path(folder))
        servers = {"before": start_fleet(CLIENT), "after": start_fleet(fixed)}

    print(f"\n{CLIENTS} clients of each version start now. Waiting for one call from each...", flush=True)
    for name, server in servers.items():
        if not server.heard_all.wait(server.started + DEADLINE_SECONDS - time.monotonic()):
            sys.exit(f"{name}: only {len(server.heard)} of {CLIENTS} clients called within {DEADLINE_SECONDS} s")
        report(name, server.calls)


if __name__ == "__main__":
    main()
