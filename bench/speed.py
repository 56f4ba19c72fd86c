#!/usr/bin/env python3
"""Measures jitterlint's speed and memory on the given projects, as ratios taken in one run.

The projects are copied to a scratch folder first. Commands that are compared take turns, so that a change in the
machine's load hits them alike, and each figure is the median of the rounds after one that warms the cache.
"""

import argparse
import itertools
import json
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

import editor

SCALE = 10
BASE_FUNCTIONS = 2_000
BASE_WAITS = 500
QUIET_FILES = 10_000
NAMED_FILES = 100
EDITED_FILES = 20
EDITS = 10
LONG_SESSION_EDITS = 2_000
SOURCE_SUFFIXES = {".go", ".java", ".js", ".jsx", ".py", ".rs", ".ts", ".tsx"}
TIMER_WORDS = r"(?i)\b(sleep|setInterval|setTimeout|schedule\w*|NewTicker|interval)\s*\("
AST_GREP_RULES = Path(__file__).resolve().with_name("timers.yml")

PLAIN_FUNCTION = "def total_{n}(rows):\n    return sum(row.price * {n} for row in rows)\n\n"
WAITING_FUNCTION = "def poll_{n}(url):\n    while True:\n        requests.get(url)\n        time.sleep(30)\n\n"

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float
    cpu_seconds: float


def run(command: Command) -> Cost:
    """The peak memory of a child is never reported as less than this script's own."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        sys.exit(f"exit status {process.returncode} from: {' '.join(map(str, command))}")
    return Cost(
        seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), usage.ru_utime + usage.ru_stime
    )


def median(costs: Sequence[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*map(astuple, costs), strict=True)))


def show(what: str, measured: float, reference: float, unit: str) -> None:
    digits = 3 if unit == "s" else 0
    figures = f"{measured:.{digits}f} {unit} / {reference:.{digits}f} {unit}"
    ratio = measured / reference
    print(f"{what:<52}{ratio:>7.{2 if ratio >= 0.1 else 3}f}×   {figures}", flush=True)


def new_project(folder: Path) -> Path:
    """A `.git` makes a folder a project of its own, and makes all three tools honour its `.gitignore`."""
    (folder / ".git").mkdir(parents=True)
    return folder


def source_bytes(project: Path) -> int:
    return sum(path.lstat().st_size for path in project.rglob("*") if path.suffix in SOURCE_SUFFIXES)


def module(functions: int, waits: int) -> str:
    plain = "".join(PLAIN_FUNCTION.format(n=n) for n in range(functions))
    return "import time\nimport requests\n\n" + plain + "".join(WAITING_FUNCTION.format(n=n) for n in range(waits))


@dataclass(frozen=True)
class Bench:
    jitterlint: str
    ripgrep: str
    ast_grep: str
    rounds: int
    scratch: Path

    @property
    def corpus(self) -> Path:
        return self.scratch / "corpus"

    def stage(self, projects: Sequence[Path]) -> None:
        for number, project in enumerate(projects):
            copy = new_project(self.corpus / f"{number}-{project.resolve().name}")
            shutil.copytree(project, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"), dirs_exist_ok=True)

    def lint(self, path: Path) -> Command:
        return [self.jitterlint, "check", "--format", "concise", path]

    def grep(self, path: Path) -> Command:
        return [self.ripgrep, "--line-number", TIMER_WORDS, path]

    def audit(self, project: Path) -> Any:
        command = [self.jitterlint, "audit", "--format", "json"]
        return json.loads(subprocess.run(command, cwd=project, stdout=subprocess.PIPE).stdout)

    def compare(self, *commands: Command) -> list[Cost]:
        rounds = [[run(command) for command in commands] for _ in range(1 + self.rounds)]
        return [median(costs) for costs in zip(*rounds[1:], strict=True)]

    def full_scan(self) -> None:
        ast_grep: Command = [self.ast_grep, "scan", "--rule", AST_GREP_RULES, "--json=stream", self.corpus]
        ours, grep, peer = self.compare(self.lint(self.corpus), self.grep(self.corpus), ast_grep)
        show("full scan: ast-grep / jitterlint", peer.seconds, ours.seconds, "s")
        show("  in CPU time", peer.cpu_seconds, ours.cpu_seconds, "s")
        show("full scan: jitterlint / ripgrep", ours.seconds, grep.seconds, "s")
        show("peak memory: jitterlint / ast-grep", ours.mebibytes, peer.mebibytes, "MiB")

    def files_without_waits(self) -> None:
        padded = shutil.copytree(self.corpus, self.scratch / "padded", symlinks=True, copy_function=os.link)
        project, text = min(padded.iterdir()), module(functions=60, waits=0)
        for number in range(QUIET_FILES):
            path = project / f"padding_{number // 100}" / f"totals_{number}.py"
            path.parent.mkdir(exist_ok=True)
            path.write_text(text)
        more, plain = self.compare(self.lint(padded), self.lint(self.corpus))
        show(f"peak memory: {QUIET_FILES:,} more files with no wait", more.mebibytes, plain.mebibytes, "MiB")

    def largest_project(self) -> tuple[Path, list[Path]]:
        """With its source files that hold a wait, smallest first."""
        project = max(self.corpus.iterdir(), key=source_bytes)
        paths = {project / wait["path"] for wait in self.audit(project)["waits"]}
        by_size = sorted((path.stat().st_size, path) for path in paths if path.suffix in SOURCE_SUFFIXES)
        if not by_size:
            sys.exit(f"no source file of {project.name} holds a wait")
        return project, [path for _, path in by_size]

    def one_file(self) -> None:
        project, files = self.largest_project()
        file = files[len(files) // 2]
        alone, grep = self.compare(self.lint(file), self.grep(project))
        show("one file / ripgrep on its project", alone.seconds, grep.seconds, "s")
        print(f"  the file is {file.relative_to(self.corpus)}")

    def hook(self) -> None:
        """Files from all over the largest project, which hold no wait."""
        project, waiting = self.largest_project()
        skipped = [project / path for paths in self.audit(project)["skipped"].values() for path in paths]
        sources = sorted({path for path in project.rglob("*") if path.suffix in SOURCE_SUFFIXES} - set(waiting))
        quiet = [path for path in sources if path.is_file() and not any(map(path.is_relative_to, skipped))]
        files = quiet[:: max(1, len(quiet) // NAMED_FILES)][:NAMED_FILES]
        named, whole, own = self.compare([*self.lint(files[0]), *files[1:]], self.lint(self.corpus), self.lint(project))
        show(f"{len(files)} named files with no wait / the full scan", named.seconds, whole.seconds, "s")
        show("  in CPU time", named.cpu_seconds, whole.cpu_seconds, "s")
        show(f"  / a scan of their {len(quiet) + len(waiting):,}-file project", named.seconds, own.seconds, "s")

    def edits(self) -> None:
        project, files = self.largest_project()
        files = files[:: -math.ceil(len(files) / EDITED_FILES)]
        (scan,) = self.compare(self.lint(project))
        costs: list[Cost] = []
        with editor.session(self.jitterlint, project) as client:
            for file in files:
                client.open(file)
                start, cpu_start = time.perf_counter(), client.cpu_seconds()
                for _ in range(EDITS):
                    client.edit(file)
                seconds, cpu_seconds = time.perf_counter() - start, client.cpu_seconds() - cpu_start
                costs.append(Cost(seconds / EDITS, client.mebibytes(), cpu_seconds / EDITS))
                client.close(file)
        slowest, slowest_file = max(zip(costs, files, strict=True), key=lambda pair: pair[0].cpu_seconds)
        for which, cost in (("median", median(costs)), ("slowest", slowest)):
            show(f"an edit / a full scan: {which} file", cost.seconds, scan.seconds, "s")
            show("  in CPU time", cost.cpu_seconds, scan.cpu_seconds, "s")
        print(f"  of {len(files)} files, the slowest is {slowest_file.relative_to(self.corpus)}")

    def long_session(self) -> None:
        """Files are opened, edited and closed in turn. One stays open, or the server would drop the whole project."""
        project, (kept, *others) = self.largest_project()
        sizes = []
        with editor.session(self.jitterlint, project) as client:
            client.open(kept)
            for file in itertools.islice(itertools.cycle(others[-EDITED_FILES:]), LONG_SESSION_EDITS // EDITS):
                client.open(file)
                for _ in range(EDITS):
                    client.edit(file)
                client.close(file)
                sizes.append(client.mebibytes())
        if sizes:
            what = f"server's memory after {LONG_SESSION_EDITS:,} edits / after a fifth"
            show(what, sizes[-1], sizes[len(sizes) // 5], "MiB")

    def more_projects(self) -> None:
        copies = self.scratch / "copies"
        for number in range(SCALE):
            shutil.copytree(self.corpus, copies / str(number), symlinks=True, copy_function=os.link)
        many, one = self.compare(self.lint(copies), self.lint(self.corpus))
        show(f"{SCALE} copies of the projects", many.seconds, one.seconds, "s")

    def larger_file(self, what: str, small: str, large: str) -> None:
        files = [new_project(self.scratch / f"{size}-{what}") / "app.py" for size in ("large", "small")]
        for file, text in zip(files, (large, small), strict=True):
            file.write_text(text)
        more, fewer = self.compare(*map(self.lint, files))
        show(f"one file with {SCALE} times the {what}", more.seconds, fewer.seconds, "s")


def program(name: str) -> str:
    if found := shutil.which(name):
        return os.path.abspath(found)
    raise argparse.ArgumentTypeError(f"cannot find the program {name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+", type=Path, metavar="PROJECT", help="a project's folder")
    parser.add_argument("--jitterlint", type=program, default="target/release/jitterlint", metavar="PROGRAM")
    parser.add_argument("--ripgrep", type=program, default="rg", metavar="PROGRAM")
    parser.add_argument("--ast-grep", type=program, default="ast-grep", metavar="PROGRAM")
    parser.add_argument("--rounds", type=int, default=3, help="timed runs of each command (default: 3)")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    for project in arguments.projects:
        if not project.is_dir():
            parser.error(f"{project} is not a folder")

    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.jitterlint, arguments.ripgrep, arguments.ast_grep, arguments.rounds, Path(scratch))
        bench.stage(arguments.projects)
        # Memory comes first, while this script is still small.
        bench.full_scan()
        bench.files_without_waits()
        bench.one_file()
        bench.hook()
        bench.edits()
        bench.long_session()
        bench.more_projects()
        bench.larger_file("functions", module(BASE_FUNCTIONS, 1), module(SCALE * BASE_FUNCTIONS, 1))
        bench.larger_file("waits", module(0, BASE_WAITS), module(0, SCALE * BASE_WAITS))


if __name__ == "__main__":
    main()
