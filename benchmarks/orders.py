"""Time importing generated orders, by command and in the admin, on a throwaway production install.

python -m benchmarks.orders [--orders N] [--embedded] [--files FOLDER] [plain.csv shopify.xlsx ...]
"""

import argparse
import os
import re
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import httpx2

from benchmarks.order_files import write
from benchmarks.stack import install_on
from tests.helpers.install import PROGRAM, Install

FILES = ["plain.csv", "plain.xlsx", "shopify.csv", "shopify.xlsx"]
UNUSED_MODEL = "http://127.0.0.1/v1"
UPLOAD_PAGE = "/admin/orders/order/import/"
UPLOAD_LIMIT = 50 * 2**20


def by_command(install: Install, label: str, *arguments: str | Path) -> None:
    started = time.monotonic()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([PROGRAM, "orders", *arguments], env=install.environment, **quiet)
    _, status, usage = os.wait4(process.pid, 0)  # Unlike Popen.wait, it reports this child's memory.
    assert status == 0, f"The {label} failed."
    seconds, cpu = time.monotonic() - started, usage.ru_utime + usage.ru_stime
    print(f"  {label:16}{seconds:5.1f} s ({cpu:.1f} s of CPU), {usage.ru_maxrss / 1024:.0f} MiB")


def peak_mib(process: subprocess.Popen) -> int:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[0]) // 1024


def in_the_admin(install: Install, path: Path, *, embedded: bool) -> None:
    account = ("--noinput", "--username=ada", "--email=ada@example.com")
    install.run("createsuperuser", *account, DJANGO_SUPERUSER_PASSWORD="for this run")
    processes = {"web": install.serve()}
    if not embedded:
        processes["worker"] = install.start("worker", ready="is running")
    browser = httpx2.Client(base_url=install.url, follow_redirects=True, trust_env=False, timeout=60)

    def post(url: str, data: dict[str, str], **options: object) -> str:
        browser.get(url)
        token = {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}
        return str(browser.post(url, data=data | token, **options).raise_for_status().url)

    def step(label: str, url: str, expected: str, data: dict[str, str], **options: object) -> str:
        started = time.monotonic()
        url = post(url, data, **options)
        while "HX-Refresh" not in browser.get(f"{url}progress/").headers:
            time.sleep(0.5)
        assert expected in browser.get(url).text, install.logs()
        peaks = ", ".join(f"{name} {peak_mib(process)} MiB" for name, process in processes.items())
        print(f"  {label:16}{time.monotonic() - started:5.1f} s, {peaks}")
        return url

    post(f"/admin/login/?next={UPLOAD_PAGE}", {"username": "ada", "password": "for this run"})
    print(f"  {'idle':16}", ", ".join(f"{name} {peak_mib(each)} MiB" for name, each in processes.items()))
    with path.open("rb") as file:
        page = step("admin preview", UPLOAD_PAGE, "Nothing has been stored yet", {}, files={"file": file})
    step("admin import", page, "is imported", {"confirm": "1"})


def measure(path: Path, *, embedded: bool) -> None:
    print(f"{path.name}, {path.stat().st_size / 2**20:.0f} MiB")
    with ExitStack() as stack:
        install, _ = install_on(stack, UNUSED_MODEL, production=not embedded)
        by_command(install, "first import", "import", path)
        by_command(install, "second import", "import", path)
        by_command(install, "export", "export")
    if path.stat().st_size > UPLOAD_LIMIT:
        print("  too large for the admin")
        return
    with ExitStack() as stack:
        in_the_admin(install_on(stack, UNUSED_MODEL, production=not embedded)[0], path, embedded=embedded)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", default=FILES, help=f"any of {', '.join(FILES)}")
    parser.add_argument("--orders", type=int, default=100_000)
    parser.add_argument("--embedded", action="store_true", help="on SQLite, in one process")
    parser.add_argument("--files", type=Path, help="keep the generated files here, and use them again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.names:
            path = (options.files or Path(scratch)).resolve() / f"{options.orders}-{name}"
            if not path.exists():
                with ProcessPoolExecutor(1) as apart:  # A child's peak memory starts at its parent's.
                    apart.submit(write, path, Path(name).stem, options.orders).result()
            measure(path, embedded=options.embedded)


if __name__ == "__main__":
    main()
