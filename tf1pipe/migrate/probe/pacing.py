"""Decide when the script has run for long enough. Time spent on reading its inputs is not the script's."""

from __future__ import annotations

import time

from tf1pipe.migrate.messages import Job, Phase

TRIAL_SECONDS = 5.0  # that a script runs on after its last new pipeline
SEARCH_SECONDS = 15.0  # that it runs without any
SLEEP_SECONDS = 10.0
START_UP_TIMEOUTS = 10  # how many times --timeout it may work before it takes a record
_FEWEST_TAKES = 4  # by which the doctor sees how a loop fetches
_MOST_READINGS = 30  # after which new pipelines gain it no more time, since it may build one for each step
_IDLE_SHARE = 0.1


class Pace:
    def __init__(self, job: Job) -> None:
        self.takes = 0
        self._job = job
        self._runs = 0
        self._readings = 0
        self._recent_takes = 0
        self._since: float | None = None  # the first run, or the end of the last reading
        self._last_run = self._last_work = self._last_look = time.monotonic()
        self._cpu = time.process_time()

    def has_read(self) -> None:
        self._readings += 1
        self._last_run = self._last_work = time.monotonic()
        if self._readings <= _MOST_READINGS:
            self._since, self._recent_takes = self._last_run, 0

    def allows_run(self, takes: bool, all_reached: bool) -> bool:
        self._last_run = time.monotonic()
        self._since = self._since or self._last_run
        if not self._has_time(self._last_run - self._since, takes, all_reached):
            return False
        self._runs += 1
        if takes:
            self.takes += 1
            self._recent_takes += 1
        return True

    def _has_time(self, seconds: float, takes: bool, all_reached: bool) -> bool:
        job, limits = self._job, self._job.limits
        if job.phase is not Phase.FINDING:
            is_level = job.takes is not None and self.takes >= job.takes and all_reached and (takes or not job.takes)
            return not is_level and seconds < START_UP_TIMEOUTS * limits.timeout
        if limits.max_runs:
            return self._runs < limits.max_runs
        if self._recent_takes >= _FEWEST_TAKES:
            return seconds < TRIAL_SECONDS
        return seconds < SEARCH_SECONDS or (self._readings > 0 and seconds < limits.timeout)

    def allows_wait(self, is_running: bool, any_built: bool) -> bool:
        """To be asked now and then. A run that does not return is the doctor's to judge."""
        now, cpu = time.monotonic(), time.process_time()
        if is_running:
            self._last_run = now
        if is_running or not any_built or cpu - self._cpu > _IDLE_SHARE * (now - self._last_look):
            self._last_work = now
        self._last_look, self._cpu = now, cpu
        patience = self._job.limits.timeout * (1 if self.takes else START_UP_TIMEOUTS)
        return now - self._last_run < patience and now - max(self._last_work, self._last_run) < SLEEP_SECONDS
