"""Finished results on their way into the warehouse, committed every few seconds."""

import time
from collections import defaultdict

import cv2

from dbcli.compute.engine.outcomes import Outcome
from dbcli.warehouse.reader import Row
from dbcli.warehouse.store import Store

COMMIT_EVERY_S = 3.0


class ResultWriter:
    def __init__(self, store: Store, run_id: int):
        self._store = store
        self._stamp = {"run_id": run_id, "opencv_version": cv2.__version__}
        self._waiting: list[dict[str, list[Row]]] = []
        self._committed_at = time.monotonic()
        self.computed = 0
        self.failures: list[Row] = []

    def add(self, dataset: str, task: str, outcome: Outcome) -> None:
        results = [row | self._stamp for row in outcome.rows["results"]]
        failures = [
            vars(failure) | {"dataset": dataset, "unit": task} for failure in outcome.failures
        ]
        failures = [failure for failure in failures if failure not in self.failures]
        self._waiting.append(outcome.rows | {"results": results, "failures": failures})
        self.computed += len(results)
        self.failures += failures

    def commit_if_due(self) -> None:
        if time.monotonic() - self._committed_at >= COMMIT_EVERY_S:
            self.commit()

    def commit(self) -> None:
        """A task's rows are stored in all their tables or in none, whenever this is cut short."""
        waiting, self._waiting = self._waiting, []
        tables: dict[str, list[Row]] = defaultdict(list)
        for rows_by_table in waiting:
            for table, rows in rows_by_table.items():
                tables[table] += rows
        for table, rows in tables.items():
            self._store.append(table, rows)
        if waiting:
            self._store.commit()
        self._committed_at = time.monotonic()
