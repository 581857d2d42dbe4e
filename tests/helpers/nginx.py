"""Real nginx on deploy/nginx.conf, with only its ports and paths changed, and a throwaway certificate."""

import socket
import ssl
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import httpx2
from websockets.sync.client import connect

from .clients import Chat
from .services import eventually, free_port, listening, program

HOST = "support.example.com"
ORIGIN = f"https://{HOST}"
_SITE = Path(__file__).parents[2] / "deploy/nginx.conf"
_SPOOLS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


class _Chat(Chat):
    def __init__(self, socket):
        self.socket, self.frames = socket, []


class Nginx(ExitStack):
    def __init__(self, first_port, second_port):
        nginx, openssl = program("nginx", "/usr/sbin"), program("openssl")
        super().__init__()
        self.folder = folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o755)  # Started as root, nginx works as another user.
        self.plain_port, self.port = free_port(), free_port()
        key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout privkey.pem -out fullchain.pem"
        names = f"-subj /CN={HOST} -addext subjectAltName=DNS:{HOST},IP:127.0.0.1"
        subprocess.run(
            [openssl, "req", "-x509", *f"{key} {names}".split()], cwd=folder, check=True, capture_output=True
        )
        self._tls = ssl.create_default_context(cafile=folder / "fullchain.pem")

        site = _SITE.read_text()
        for theirs, ours in {
            "listen [::]": "# ",
            "listen 80": f"listen 127.0.0.1:{self.plain_port}",
            "listen 443": f"listen 127.0.0.1:{self.port}",
            ":8000 ": f":{first_port} ",
            ":8001 ": f":{second_port} ",
            f"/etc/letsencrypt/live/{HOST}": str(folder),
            "/var/log/nginx": str(folder),
        }.items():
            assert theirs in site
            site = site.replace(theirs, ours)
        spools = "".join(f"{name}_temp_path {name};" for name in _SPOOLS)
        main = f"daemon off; pid pid; events {{}} http {{ access_log access.log; {spools}\n{site}}}"
        (folder / "nginx.conf").write_text(main)
        self.process = subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "error.log"])
        self.callback(self.process.wait)
        self.callback(self.process.terminate)
        eventually(lambda: listening(self.port))

    def browser(self, address):
        """HTTPS from this loopback address, which it lies about."""
        client = httpx2.Client(
            base_url=f"https://127.0.0.1:{self.port}",
            headers={"Host": HOST, "Origin": ORIGIN, "X-Forwarded-For": "192.0.2.1"},
            transport=httpx2.HTTPTransport(verify=self._tls, local_address=address),
            timeout=30,
            trust_env=False,
        )
        return self.enter_context(client)

    def socket(self, path, browser=None):
        cookie = {"Cookie": f"sessionid={browser.cookies['sessionid']}"} if browser else {}
        options = {"ssl": self._tls, "origin": ORIGIN, "additional_headers": cookie, "max_queue": None}
        plain = socket.create_connection(("127.0.0.1", self.port))
        return self.enter_context(connect(f"wss://{HOST}{path}", sock=plain, **options))

    def chat(self, path):
        return _Chat(self.socket(path))

    def logs(self):
        return "".join(path.read_text() for path in self.folder.glob("*.log"))
