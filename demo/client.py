"""A client that fetches its settings twice a minute. `run.py` fixes a copy of this file."""

import time
import urllib.request

POLL_SECONDS = 30


def poll_settings(url: str) -> None:
    while True:
        time.sleep(POLL_SECONDS)
        with urllib.request.urlopen(url, timeout=10) as response:
            response.read()
