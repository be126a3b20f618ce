"""Stored verdicts: written as they arrive, and given back only while what they rest on is unchanged."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from core.campaign.storage.evidence import Evidence
from core.campaign.trial import TestId
from core.campaign.verdict import UNDETECTED, Results, Status, Verdict
from core.mutation.mutant import Mutant
from core.support.errors import UnderstudyError
from core.support.hashing import digest

FORMAT = 1
_SCHEMA = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS verdicts
        (mutant TEXT PRIMARY KEY, setup TEXT, project TEXT, verdict TEXT, evidence TEXT);
    CREATE TABLE IF NOT EXISTS evidence (id TEXT PRIMARY KEY, fingerprints TEXT);
    CREATE TABLE IF NOT EXISTS suite (project TEXT PRIMARY KEY, tests TEXT, flaky TEXT);
    CREATE TABLE IF NOT EXISTS passed (setup TEXT PRIMARY KEY, fingerprints TEXT);
    CREATE TABLE IF NOT EXISTS report (project TEXT PRIMARY KEY, fingerprint TEXT);
    DELETE FROM evidence WHERE id NOT IN (SELECT evidence FROM verdicts);
    PRAGMA user_version = {FORMAT};
    COMMIT;
"""
_BUSY_SECONDS = 60


class Store:
    """`setup` is a hash of the settings and tools; `project` of those and every file too.

    `surroundings` is one of what only some tests read: the environment, and what the user has built.
    """

    def __init__(
        self,
        file: Path,
        make_folder: Callable[[], None],
        setup: str,
        project: str,
        surroundings: str = "",
        *,
        fresh: bool,
    ) -> None:
        self._file = file
        self._make_folder = make_folder
        self._setup = setup
        self._project = project
        self._with_surroundings = digest(project, surroundings)
        self._recalls = not fresh and file.exists()
        self._connection: sqlite3.Connection | None = None
        self._compared = cache(self._compare)

    def recall_suite(self) -> Results | None:
        """The tests and the flaky ones, if this very project has been run before."""
        if not (row := self._one("SELECT tests, flaky FROM suite WHERE project = ?", self._project)):
            return None
        tests, flaky = ([TestId(*test) for test in json.loads(column)] for column in row)
        return Results(tests=tests, flaky=frozenset(flaky))

    def recall_passed(self) -> dict[TestId, str]:
        """The tests that last passed with no mutant on, each with the fingerprint that it had."""
        row = self._one("SELECT fingerprints FROM passed WHERE setup = ?", self._setup)
        return {TestId(*test): fingerprint for test, fingerprint in (json.loads(row[0]) if row else ())}

    def is_last_report(self, fingerprint: str) -> bool:
        query = "SELECT 1 FROM report WHERE project = ? AND fingerprint = ?"
        return bool(self._one(query, self._project, fingerprint))

    def recall_unchanged(self, mutant: Mutant) -> Verdict | None:
        query = "SELECT verdict FROM verdicts WHERE mutant = ? AND project IN (?, ?)"
        row = self._one(query, mutant.id, self._project, self._with_surroundings)
        return _decoded(row[0]) if row else None

    def recall(self, mutant: Mutant, now: Evidence, *, needs_every_killer: bool) -> Verdict:
        """The stored verdict if it still stands. If not, a Pending one with the tests that still clear it."""
        query = (
            "SELECT verdict, id FROM verdicts JOIN evidence ON evidence = id WHERE mutant = ? AND setup = ?"
        )
        if not (row := self._one(query, mutant.id, self._setup)):
            return Verdict(Status.PENDING)
        verdict = _decoded(row[0])
        unchanged, is_all_unchanged = self._compared(row[1], now)
        if verdict.status in UNDETECTED:
            return verdict if is_all_unchanged else verdict.as_far_as(unchanged)
        stands = is_all_unchanged if needs_every_killer else verdict.killer in unchanged
        return verdict if verdict.status is Status.KILLED and stands else Verdict(Status.PENDING)

    def remember(self, mutant: Mutant, verdict: Verdict, now: Evidence) -> None:
        if verdict.status is Status.RUNTIME_ERROR:
            return
        rests_on = [verdict.killer] if verdict.killer and not verdict.other_killers else now.fingerprints
        unchanged = self._project if now.read_surroundings.isdisjoint(rests_on) else self._with_surroundings
        project = unchanged if all(map(now.fingerprints.get, rests_on)) else None
        with self._database() as database, database:
            database.execute("INSERT OR IGNORE INTO evidence VALUES (?, ?)", (now.id, now.text))
            row = mutant.id, self._setup, project, _encoded(verdict), now.id
            database.execute("INSERT OR REPLACE INTO verdicts VALUES (?, ?, ?, ?, ?)", row)

    def remember_suite(self, tests: Sequence[TestId], flaky: Iterable[TestId]) -> None:
        with self._database() as database, database:
            database.execute("DELETE FROM suite")
            row = self._project, json.dumps(tests), json.dumps(sorted(flaky))
            database.execute("INSERT INTO suite VALUES (?, ?, ?)", row)

    def remember_passed(self, fingerprints: Mapping[TestId, str | None]) -> None:
        with self._database() as database, database:
            database.execute("DELETE FROM passed")
            text = json.dumps([(test, found) for test, found in fingerprints.items() if found])
            database.execute("INSERT INTO passed VALUES (?, ?)", (self._setup, text))

    def remember_report(self, fingerprint: str) -> None:
        with self._database() as database, database:
            database.execute("DELETE FROM report")
            database.execute("INSERT INTO report VALUES (?, ?)", (self._project, fingerprint))

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def _compare(self, stored_id: str, now: Evidence) -> tuple[list[TestId], bool]:
        """The tests whose fingerprints are as they were, and whether those are all."""
        row = self._one("SELECT fingerprints FROM evidence WHERE id = ?", stored_id)
        then, tests = json.loads(row[0]) if row else {}, now.fingerprints
        unchanged = [test for test, found in tests.items() if found and then.get(str(test)) == found]
        return unchanged, bool(row) and len(unchanged) == len(tests) == len(then)

    def _one(self, query: str, *values: str) -> Any:
        if not self._recalls:
            return None
        with self._database() as database:
            return database.execute(query, values).fetchone()

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            self._connection = self._connection or self._connect()
            yield self._connection
        except sqlite3.DatabaseError as error:
            raise UnderstudyError(f"cannot use {self._file}: {error}", "Delete it to start over.") from error

    def _connect(self) -> sqlite3.Connection:
        self._make_folder()
        # Threads take turns: the scheduler advances one procedure at a time.
        connection = sqlite3.connect(self._file, timeout=_BUSY_SECONDS, check_same_thread=False)
        if (found := connection.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
            raise UnderstudyError(
                f"{self._file} has format {found}, from a later Understudy",
                "Upgrade, or choose another --outdir.",
            )
        # The journal still guards against a killed process; only a power cut can cost the file.
        connection.execute("PRAGMA synchronous = OFF")
        connection.executescript(_SCHEMA)
        return connection


def _encoded(verdict: Verdict) -> str:
    # Not the counterexample: a fuzzer can pick a secret out of the contract's storage.
    fields = {name: value for name, value in vars(verdict).items() if name != "dismissed"}
    return json.dumps(fields | {"counterexample": "", "tests_run": []})


def _decoded(text: str) -> Verdict:
    fields = json.loads(text)
    fields |= {name: [TestId(*test) for test in fields[name]] for name in ("reached_by", "other_killers")}
    if fields.get("infects"):
        fields["infects"] = [TestId(*test) for test in fields["infects"]]
    killer = fields["killer"] and TestId(*fields["killer"])
    return Verdict(**fields | {"status": Status(fields["status"]), "killer": killer, "is_reused": True})
