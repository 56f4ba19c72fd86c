"""Each command, end to end, on a tiny repository. $JITTERLINT names the binary."""

import os
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from accuracy import sets
from accuracy.console import BenchError, output
from accuracy.linter import build
from speed import program

BENCH = Path(__file__).resolve().parent
JITTERLINT = program(os.environ.get("JITTERLINT", str(BENCH.parent / "target/debug/jitterlint")))
POLLER = """\
import random
import time

import requests


def poll(url):
    while True:
        requests.get(url)
        time.sleep({delay})
"""
FIXED, JITTERED = POLLER.format(delay="30"), POLLER.format(delay="random.uniform(15, 45)")


class Commands(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.origin = self.root / "hub/acme/agent.git"
        # A folder stands in for GitHub.
        (self.root / "gitconfig").write_text(
            f'[url "{(self.root / "hub").as_uri()}/"]\ninsteadOf = https://github.com/\n'
            "[user]\nname = test\nemail = test@example.com\n"
        )
        environment = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
        environment |= {"GIT_CONFIG_GLOBAL": str(self.root / "gitconfig"), "GIT_CONFIG_NOSYSTEM": "1"}
        environment |= {"GIT_ALLOW_PROTOCOL": "file", "PATH": f"{self.root / 'bin'}{os.pathsep}{os.environ['PATH']}"}
        self.enterContext(mock.patch.dict(os.environ, environment, clear=True))
        output("git", "init", self.origin)
        self.commit({"mended.py": FIXED, "poll.py": FIXED, "spread.py": JITTERED})
        self.fix = self.commit({"mended.py": JITTERED})
        self.head = self.commit({"tests/test_poll.py": FIXED})

    def commit(self, files: dict[str, str]) -> str:
        for name, text in files.items():
            (self.origin / name).parent.mkdir(exist_ok=True)
            (self.origin / name).write_text(text)
        output("git", "add", ".", cwd=self.origin)
        output("git", "commit", "--message", "Change", cwd=self.origin)
        return output("git", "rev-parse", "HEAD", cwd=self.origin).decode().strip()

    def script(self, name: str, body: str) -> Path:
        path = self.root / "bin" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def table(self, columns: tuple[str, ...], *rows: str) -> Path:
        path = self.root / "set.tsv"
        path.write_text("\n".join([" ".join(columns), *rows, ""]).replace(" ", "\t"))
        return path

    def sample(self) -> Path:
        return self.table(
            sets.SAMPLE_COLUMNS,
            f"acme/agent {self.head} python poll.py 10 1 hazard fixed-interval periodic fixed remote few yes -",
            f"acme/agent {self.head} python spread.py 10 3 hazard fixed-interval periodic fixed remote few no -",
            f"acme/agent {self.head} python poll.py 9 6 unclear - - - - - - -",
        )

    def run_command(self, name: str, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        command = (sys.executable, BENCH / "measure.py", name, "--jitterlint", JITTERLINT, "--cache", "cache")
        return subprocess.run((*command, *arguments), cwd=self.root, capture_output=True, text=True)

    def measure(self, name: str, *arguments: str | Path) -> list[str]:
        done = self.run_command(name, *arguments)
        self.assertEqual(done.returncode, 0, done.stderr)
        return [" ".join(line.split()) for line in done.stdout.splitlines()]

    def test_sample(self) -> None:
        lines = self.measure("sample", self.sample(), "--list")
        self.assertEqual(lines[0], "missed: acme/agent spread.py:10")
        self.assertRegex(lines[2], r"^audit: fine \(role periodic")
        self.assertIn("precision 100 % of 1 findings", lines)
        self.assertIn("recall 25 % of 2 hazards", lines)
        self.assertIn("false comfort 75 % of 2 hazards", lines)
        self.origin.rename(self.root / "gone")
        self.assertEqual(self.measure("sample", self.sample(), "--list"), lines, "the cache is enough")

    def test_fixes(self) -> None:
        names = ("mended.py", "poll.py", "spread.py")
        rows = (f"acme/agent {self.fix} python fixed-interval {it}:8-10 {it}:8-10 local" for it in names)
        self.assertEqual(
            self.measure("fixes", self.table(sets.FIX_COLUMNS, *rows), "--list"),
            [
                f"still reported: acme/agent {self.fix[:12]} poll.py:8-10 (fixed-interval, local)",
                f"missed: acme/agent {self.fix[:12]} spread.py:8-10 (fixed-interval, local)",
                "reported before 67 % of 3 fixes (2)",
                "and silent after 33 % of 3 fixes (1)",
                "python 1 of 3",
            ],
        )

    def test_changes(self) -> None:
        blind = self.script("blind", f'exec {shlex.quote(JITTERLINT)} check --format json --ignore "fixed-interval"')
        lines = self.measure("changes", blind, self.sample())
        self.assertEqual(lines[0], "+ acme/agent poll.py:10 fixed-interval [labelled hazard, unclear]")
        self.assertEqual(lines[2], f"https://github.com/acme/agent/blob/{self.head}/poll.py#L10")
        self.assertEqual(lines[3], "1 added, 0 removed in 1 project")
        lines = self.measure("changes", JITTERLINT, self.sample(), "--jitterlint", blind)
        self.assertEqual(lines[3], "0 added, 1 removed in 1 project")

    def test_a_draw_gives_no_verdict_away_and_cannot_be_scored_until_labelled(self) -> None:
        drawn = self.run_command("draw", "acme/agent").stdout
        self.assertIn(f"acme/agent\t{self.head}\tpython\tpoll.py\t10\t1" + "\t" * 8, drawn.split("\n"))
        self.assertNotIn("test_poll.py", drawn)
        self.assertEqual(self.run_command("draw", "acme/agent").stdout, drawn)
        (self.root / "drawn.tsv").write_text(drawn)
        self.assertIn("drawn.tsv:2: label is ''", self.run_command("sample", "drawn.tsv").stderr)

    def test_given_clones_are_used_and_nothing_is_fetched(self) -> None:
        done = self.run_command("sample", self.sample(), "--clones", "clones")
        self.assertEqual(done.returncode, 1)
        self.assertIn("error: clones/acme+agent is not a git clone", done.stderr)
        (self.root / "clones").mkdir()
        self.origin.rename(self.root / "clones/acme+agent")
        self.assertIn("recall 25 % of 2 hazards", self.measure("sample", self.sample(), "--clones", "clones"))

    def test_a_revision_is_built_from_its_own_files_once(self) -> None:
        self.script("cargo", 'for last; do :; done; mkdir -p "$last/release"; cp mended.py "$last/release/jitterlint"')
        cache = self.root / "cache"
        self.assertEqual(Path(build(self.origin, "HEAD~2", cache).program).read_text(), FIXED)
        self.assertEqual(Path(build(self.origin, "HEAD", cache).program).read_text(), JITTERED)
        self.script("cargo", "exit 1")
        self.assertEqual(Path(build(self.origin, "HEAD~2", cache).program).read_text(), FIXED)
        with self.assertRaisesRegex(BenchError, "neither a program nor a git revision"):
            build(self.origin, "no-such-branch", cache)
