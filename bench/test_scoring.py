"""The arithmetic of the scores and of a draw, and the reading of sets."""

import re
import tempfile
import unittest
from collections import Counter
from dataclasses import replace
from pathlib import Path

from accuracy import changes, draw, sets
from accuracy.console import BenchError
from accuracy.linter import Audit, Evidence, Finding, Wait
from accuracy.sample import Outcome, Score, Share, closest
from accuracy.sets import Labelled, Place, Snapshot

HERE = Place("app.py", 10)
HAZARD = Labelled(Snapshot("acme/agent", "0" * 40), HERE, None, 1, "hazard", "retry", "remote", "many", "yes")
BENIGN = replace(HAZARD, label="benign", worth="-")
HIGH = Finding(HERE, 1, "fixed-retry", "message", "high", ())
LOW = replace(HIGH, priority="low")
FLAGGED = Wait(HERE, "hazard", "reason", "retry", "remote", "many", ())
FINE = replace(FLAGGED, verdict="fine")


def at(line: int, path: str = "app.py") -> Finding:
    return replace(HIGH, place=Place(path, line))


class Scores(unittest.TestCase):
    def test_precision_and_recall_are_weighted(self) -> None:
        score = Score.of(
            [
                Outcome(replace(HAZARD, weight=3), HIGH, FLAGGED),
                Outcome(replace(HAZARD, weight=2), None, FINE),
                Outcome(replace(BENIGN, label="note"), HIGH, FLAGGED),
                Outcome(replace(BENIGN, weight=6), None, FINE),
            ]
        )
        self.assertEqual((score.precision, score.recall), (Share(3 / 4, 2), Share(3 / 5, 2)))

    def test_false_comfort_is_fine_or_unlisted_but_not_undecided(self) -> None:
        score = Score.of(
            [
                Outcome(HAZARD, None, FINE),
                Outcome(replace(HAZARD, weight=3), None, None),
                Outcome(replace(HAZARD, weight=6), None, replace(FINE, verdict="undecided")),
                Outcome(BENIGN, None, FINE),
            ]
        )
        self.assertEqual(score.false_comfort, Share(4 / 10, 3))

    def test_worth(self) -> None:
        score = Score.of(
            [
                Outcome(HAZARD, HIGH, None),
                Outcome(replace(HAZARD, worth="maybe"), HIGH, None),
                Outcome(replace(HAZARD, worth="no"), HIGH, None),
                Outcome(BENIGN, HIGH, None),
                Outcome(HAZARD, LOW, None),
                Outcome(replace(HAZARD, weight=2), None, None),
            ]
        )
        self.assertEqual(score.worth, Share(3 / 5, 5))
        self.assertEqual(score.worth_at_high, Share(2 / 4, 4))
        self.assertEqual(score.surest_at_high, Share(1 / 4, 3))

    def test_agreement_counts_each_answered_row_once(self) -> None:
        score = Score.of(
            [
                Outcome(replace(HAZARD, weight=6), None, FLAGGED),
                Outcome(replace(HAZARD, runs="-"), None, replace(FLAGGED, reach="unknown")),
                Outcome(replace(BENIGN, role="timeout", reach="local"), None, FLAGGED),
                Outcome(HAZARD, None, None),
            ]
        )
        self.assertEqual(str(score.role), " 67 % of 3 waits (1 timeout as retry)")
        self.assertEqual(str(score.reach), " 50 % of 2 waits (1 remote as unknown)")
        self.assertEqual(str(score.population), "100 % of 1 waits")

    def test_no_rows_give_no_figure(self) -> None:
        self.assertEqual(str(Score.of([]).precision), "  n/a of 0")

    def test_a_row_takes_the_closest_finding_within_two_lines(self) -> None:
        self.assertEqual(closest(HAZARD, [at(8), at(11), at(12)]), at(11))
        self.assertEqual(closest(HAZARD, [at(12)]), at(12))
        self.assertIsNone(closest(HAZARD, [at(7), at(13), at(10, "other.py")]))

    def test_a_row_may_name_another_site(self) -> None:
        row = replace(HAZARD, site=Place("other.py", 50))
        self.assertEqual(closest(row, [at(51, "other.py")]), at(51, "other.py"))

    def test_a_new_rule_is_a_change_and_a_new_message_is_not(self) -> None:
        renamed = replace(at(20), rule="fixed-reconnect")
        found = changes.between([at(10), at(20)], [replace(at(10), message="reworded"), renamed])
        self.assertEqual(found, [changes.Change(at(20), is_added=False), changes.Change(renamed, is_added=True)])


class Draws(unittest.TestCase):
    def test_each_wait_is_one_candidate(self) -> None:
        waits = [
            replace(FLAGGED, evidence=(Evidence(Place("app.py", 1), "the delay", "delay"),)),
            replace(FINE, place=Place("app.py", 12)),
            replace(FINE, place=Place("app.py", 20)),
            replace(FINE, place=Place("app.py", 30), role="timeout"),
        ]
        weights = draw.candidates(Audit(waits, []), [Place("app.py", line) for line in (1, 10, 40, 41)])
        self.assertEqual({place.line: weight for place, weight in weights.items()}, {10: 1, 20: 2, 30: 6, 40: 3})

    def test_unlisted_lines_that_look_like_waits(self) -> None:
        waits = ["time.sleep(5)", "t := time.NewTicker(d)", "@Scheduled", "retryDelay: 500,", 'spec = "0 * * * *"']
        others = ["# time.sleep(5)", "def sleep(seconds):", "ticker.Stop()", "#[cfg(test)]", "sleep(d);"]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "app.rs").write_text("\n".join(waits + others))
            self.assertEqual([it.line for it in draw.suspects(Path(folder), "app.rs")], [1, 2, 3, 4, 5])

    def test_weights_undo_the_odds_and_a_large_project_is_thinned(self) -> None:
        weights = {Place("app.py", line): 1 if line % 2 else 6 for line in range(200)}
        estimate = Counter[int]()
        for seed in range(400):
            for place in draw.choose(weights, str(seed)):
                estimate[weights[place]] += weights[place]
        for weight in (1, 6):
            self.assertAlmostEqual(estimate[weight] / 400, draw.PROJECT_SIZE / 2, delta=2)


class Sets(unittest.TestCase):
    ROW = "acme/agent 0123abc python app.py 10 2 hazard fixed-retry retry fixed remote many yes lib.py:4"

    def read(self, row: str, start: str = "", end: str = "\n") -> list[Labelled]:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "set.tsv")
            path.write_bytes((start + end.join([" ".join(sets.SAMPLE_COLUMNS), row, ""])).replace(" ", "\t").encode())
            return sets.read_sample(path)

    def test_a_set_saved_by_a_spreadsheet_reads_the_same(self) -> None:
        expected = [replace(HAZARD, snapshot=Snapshot("acme/agent", "0123abc"), site=Place("lib.py", 4), weight=2)]
        self.assertEqual(self.read(self.ROW), expected)
        self.assertEqual(self.read(self.ROW.replace("hazard", "Hazard"), "\ufeff", "\r\n\r\n"), expected)

    def test_a_bad_cell_is_named(self) -> None:
        for good, bad, complaint in (
            ("hazard", "hazzard", "label is 'hazzard'"),
            (" 2 ", " 0 ", "expected a weight"),
            ("lib.py:4", "lib.py", "expected PATH:LINE"),
            ("acme/agent", "agent", "expected OWNER/NAME"),
        ):
            with self.subTest(bad), self.assertRaisesRegex(BenchError, re.escape(f"set.tsv:2: {complaint}")):
                self.read(self.ROW.replace(good, bad))

    def test_our_sets_read_and_name_whole_hashes_as_fetching_needs(self) -> None:
        snapshots = [row.snapshot for path in sets.samples() for row in sets.read_sample(path)]
        snapshots += [fix.snapshot for fix in sets.read_fixes(sets.FIXES)]
        self.assertEqual({len(it.commit) for it in snapshots}, {40})
