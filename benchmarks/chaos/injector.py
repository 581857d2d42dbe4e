"""Kill a cluster's processes and stores, in a seeded order."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from random import Random

from .cluster import Cluster
from .deck import deal
from .supervised import Supervised
from .tally import Tally
from .waiting import tries

Strike = Callable[[], bool]
"""Causes one fault, and says whether it did."""

REDIS_KILLED = "Redis killed"
LEAD_SECONDS = (0.5, 3)
OUTAGE_SECONDS = (0.2, 3)


class Injector:
    def __init__(self, cluster: Cluster, tally: Tally, seed: int, aimed: Mapping[str, Strike]) -> None:
        """`aimed` are a workload's own faults, which choose their moment."""
        self._recoveries: dict[str, list[float]] = defaultdict(list)
        """By store, the seconds from each return until the cluster was whole."""
        self._cluster, self._tally, self._random = cluster, tally, Random(f"{seed} moments")
        self._strikes: dict[str, Strike] = {
            "worker killed": lambda: self._kill(self._random.choice(cluster.workers)),
            **aimed,
            "web process killed": lambda: self._kill(self._random.choice(cluster.webs)),
            REDIS_KILLED: lambda: self._restart("Redis", cluster.redis.stop, cluster.redis.start),
            "PostgreSQL crashed": lambda: self._restart(
                "PostgreSQL", cluster.postgres.crash, cluster.postgres.start
            ),
        }
        self._kinds = deal(dict.fromkeys(self._strikes, 1), f"{seed} strikes")
        self._dealt = 0
        self.outage_seconds = OUTAGE_SECONDS
        tally.expect(*self._strikes)

    @property
    def has_dealt_every_kind(self) -> bool:
        return self._dealt >= len(self._strikes)

    def strike(self) -> str:
        """Return its kind."""
        kind, self._dealt = next(self._kinds), self._dealt + 1
        if self._strikes[kind]():
            self._tally.add(kind)
        return kind

    def timings(self) -> dict[str, list[float]]:
        return {
            f"from {store}'s return until all are connected": times
            for store, times in self._recoveries.items()
        }

    def _kill(self, process: Supervised) -> bool:
        for _ in tries(f"{process.name} to start"):
            if process.is_up:
                break
        self._pause(LEAD_SECONDS)
        return process.kill()

    def _restart(self, store: str, stop: Callable[[], None], start: Callable[[], None]) -> bool:
        self._pause(LEAD_SECONDS)
        stop()
        self._pause(self.outage_seconds)
        start()
        self._recoveries[store].append(self._cluster.wait_until_whole())
        return True

    def _pause(self, bounds: tuple[float, float]) -> None:
        time.sleep(self._random.uniform(*bounds))
