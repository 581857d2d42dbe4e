import signal
import threading
import time
from collections.abc import Callable
from subprocess import Popen


class Supervised:
    """A process that is started again whenever it ends, as a container would be."""

    def __init__(self, name: str, spawn: Callable[[], Popen], ready: str) -> None:
        self.name = name
        self.deaths: list[str] = []
        """The times that it had started, and then ended without being killed."""
        self._spawn, self._ready = spawn, ready
        self._process, self._killed = spawn(), None
        self._lock, self._is_stopped = threading.Lock(), False
        threading.Thread(target=self._supervise, daemon=True).start()

    @property
    def is_up(self) -> bool:
        return self._process is not self._killed and self._process.poll() is None and self._has_started()

    @property
    def current(self) -> Popen:
        return self._process

    def kill(self, how: signal.Signals = signal.SIGKILL) -> bool:
        """Send the signal if it is up, and say whether it was."""
        with self._lock:
            if was_up := self.is_up:
                self._killed = self._process
                self._process.send_signal(how)
            return was_up

    def stop_restarting(self) -> None:
        with self._lock:
            self._is_stopped = True

    def _has_started(self) -> bool:
        return self._ready in self._process.log.read_text()

    def _supervise(self) -> None:
        while True:
            status = self._process.wait()
            time.sleep(0.1)
            with self._lock:
                if self._is_stopped:
                    return
                # One that starts while a store is down is meant to refuse, and exit.
                if self._process is not self._killed and self._has_started():
                    self.deaths.append(f"{self.name} ended by itself, with status {status}.")
                self._process = self._spawn()
