"""Throwaway PostgreSQL and Redis servers on loopback."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import psycopg
import pytest


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def eventually(condition, timeout=10):
    """Wait until the condition returns something true, and return that."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Not true after {timeout} s: {condition}"
        time.sleep(0.02)
    return value


def program(name, *folders):
    path = shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    return path or pytest.skip(f"{name} is not installed")


class Postgres:
    def __init__(self, *, fsync=False):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        initdb, postgres = program("initdb", *debian), program("postgres", *debian)
        self.folder = tempfile.mkdtemp(prefix="switchboard-postgres-")
        self.port = free_port()
        options = {"cwd": self.folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(self.folder, "nobody")
            options["user"] = "nobody"
        setup = ["-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run([initdb, *setup], check=True, **options)
        serve = ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", "", f"--fsync={fsync}"]
        self._command, self._options = [postgres, *serve], options
        self.start()

    def start(self):
        self.process = subprocess.Popen(self._command, **self._options)
        eventually(self._accepts, 90)

    def _accepts(self):
        try:
            psycopg.connect(self.url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True

    def url(self, name):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{name}"

    def create_database(self, name):
        with psycopg.connect(self.url("postgres"), autocommit=True) as admin:
            admin.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def crash(self):
        """Every backend quits at once, with no checkpoint, so the next start must replay the log."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def stop(self):
        self.crash()
        shutil.rmtree(self.folder)


class Redis:
    def __init__(self):
        self.program = program("redis-server")
        self.port, self.password = free_port(), secrets.token_hex(16)
        self.url = f"redis://:{self.password}@127.0.0.1:{self.port}/0"
        self.start()

    def start(self):
        options = [
            "--bind",
            "127.0.0.1",
            "--port",
            str(self.port),
            "--save",
            "",
            "--requirepass",
            self.password,
        ]
        self.process = subprocess.Popen([self.program, *options], stdout=subprocess.DEVNULL)
        eventually(lambda: listening(self.port))

    def stop(self):
        self.process.kill()
        self.process.wait()
