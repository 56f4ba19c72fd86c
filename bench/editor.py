"""An editor's side of the Language Server Protocol, as much as the benchmark needs. It reads /proc, so Linux only."""

import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any


@dataclass
class Editor:
    pid: int
    to_server: IO[bytes]
    from_server: IO[bytes]
    version: int = 0

    def send(self, method: str, params: object, **more: object) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.to_server.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.to_server.flush()

    def receive(self) -> Any:
        length = int(self.from_server.readline().partition(b":")[2])
        self.from_server.readline()
        return json.loads(self.from_server.read(length))

    def await_diagnostics(self) -> None:
        while self.receive().get("params", {}).get("version") != self.version:
            pass

    def open(self, file: Path) -> None:
        self.version += 1
        document = {"uri": file.as_uri(), "languageId": "", "version": self.version, "text": text_of(file)}
        self.send("textDocument/didOpen", {"textDocument": document})
        self.await_diagnostics()

    def edit(self, file: Path) -> None:
        """Sends text that the server has not seen, with every line moved, and waits for its answer."""
        self.version += 1
        document = {"uri": file.as_uri(), "version": self.version}
        text = " " * (self.version // 64) + "\n" * (1 + self.version % 64) + text_of(file)
        self.send("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})
        self.await_diagnostics()

    def close(self, file: Path) -> None:
        self.send("textDocument/didClose", {"textDocument": {"uri": file.as_uri()}})

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def mebibytes(self) -> float:
        return int(Path(f"/proc/{self.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def text_of(file: Path) -> str:
    return file.read_text(encoding="utf-8-sig", errors="replace")


@contextmanager
def session(jitterlint: str, project: Path) -> Iterator[Editor]:
    with subprocess.Popen([jitterlint, "server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdin and server.stdout
        editor = Editor(server.pid, server.stdin, server.stdout)
        folders = [{"uri": project.as_uri(), "name": project.name}]
        editor.send("initialize", {"capabilities": {}, "workspaceFolders": folders}, id=1)
        editor.receive()
        editor.send("initialized", {})
        try:
            yield editor
        finally:
            server.kill()
