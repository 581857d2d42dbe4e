"""Run a workload's visits side by side."""

import threading
from collections.abc import Callable, Iterable

AT_ONCE = 60


class Crowd:
    """Its threads are daemons, so that an interrupted run need not wait for them to give up."""

    def __init__(self, at_once: int = AT_ONCE) -> None:
        self._errors: list[Exception] = []
        self._threads: list[threading.Thread] = []
        self._room = threading.Semaphore(at_once)

    @property
    def finished(self) -> int:
        return sum(not thread.is_alive() for thread in self._threads)

    def admit(self, visits: Iterable[Callable[[], None]]) -> None:
        for visit in visits:
            self._room.acquire()
            self._threads.append(threading.Thread(target=self._run, args=[visit], daemon=True))
            self._threads[-1].start()

    def wait(self) -> None:
        for thread in self._threads:
            thread.join()
        if self._errors:
            raise self._errors[0]

    def _run(self, visit: Callable[[], None]) -> None:
        try:
            visit()
        except Exception as error:
            self._errors.append(error)
        finally:
            self._room.release()


def all_at_once(visits: Iterable[Callable[[], None]]) -> None:
    crowd = Crowd()
    crowd.admit(visits)
    crowd.wait()
