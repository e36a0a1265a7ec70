"""Solves a tournament's own rules, before its matches."""

import asyncio
from contextlib import suppress

from farkle_arena.solver.tables.shipped import TooLarge, preset_like
from farkle_arena.solver.tables.solving import solving
from farkle_arena.system.logs import log

from .computing import computed
from .job import Job


class SolveJob(Job):
    """It cannot be taken up again half way, so the scheduler never asks it to stop."""

    _table: bytes | None = None
    _solved = False

    async def load(self) -> None:
        tournament = await asyncio.to_thread(self.store.results.tournament, self.leased.task.subject_id)
        self._rules, self._table_key = tournament.rules, tournament.table_key

    async def work(self) -> None:
        await self.unless_stopped(self._solve())

    async def save(self) -> None:
        if not self._solved:
            await asyncio.to_thread(self.leased.commit)
        elif not self.leased.is_done:
            await asyncio.to_thread(self.leased.save_table, self._table_key, self._table)
            log(
                "rules_solved" if self._table else "rules_not_solved",
                tournament_id=self.leased.task.subject_id,
            )

    async def _solve(self) -> None:
        if preset_like(self._rules) is None:
            with suppress(TooLarge):
                table = await computed(solving(self._rules))
                self._table = await computed(table.packing())
        self._solved = True
