"""What a process holds, as Linux tells it, and whether that grows."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median

Sample = dict[str, float]

ALLOWED_GROWTH = {
    "memory, MB": 3,
    "threads": 4,
    "open files": 8,
    "database connections": 2,
    "Redis connections": 2,
}
"""Pools grow a little with each new peak, and the customers' sockets move between the web processes."""


def sample(pid: int, postgres_port: int, redis_port: int) -> Sample:
    folder, files = Path(f"/proc/{pid}"), []
    status = dict(line.split(":", 1) for line in (folder / "status").read_text().splitlines())
    for descriptor in (folder / "fd").iterdir():
        with suppress(FileNotFoundError):  # Closed meanwhile.
            files.append(str(descriptor.readlink()))
    sockets = map(str.split, (folder / "net/tcp").read_text().splitlines()[1:])
    peers = {row[9]: int(row[2].partition(":")[2], 16) for row in sockets}
    ports = [port for inode, port in peers.items() if f"socket:[{inode}]" in files]
    return {
        "memory, MB": int(status["VmRSS"].split()[0]) / 1024,
        "threads": int(status["Threads"]),
        "open files": len(files),
        "database connections": ports.count(postgres_port),
        "Redis connections": ports.count(redis_port),
    }


def levels(samples: Sequence[Sample]) -> dict[str, tuple[float, float]]:
    """Each gauge's median over the third sixth of the run, which follows the warm-up, and over the last."""
    sixth = len(samples) // 6
    spans = samples[2 * sixth : 3 * sixth], samples[-sixth:]
    return {gauge: tuple(median(each[gauge] for each in span) for span in spans) for gauge in ALLOWED_GROWTH}


def growths(samples: Mapping[str, Sequence[Sample]]) -> list[str]:
    return [
        f"{process}: {gauge} went from {early:.1f} to {late:.1f}"
        for process, its_samples in samples.items()
        for gauge, (early, late) in levels(its_samples).items()
        if late - early > ALLOWED_GROWTH[gauge]
    ]
