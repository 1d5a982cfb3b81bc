"""An S3 server of the tests' own: SeaweedFS, on loopback."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from nearplane.outages import OutageError
from nearplane.settings import Settings
from nearplane.storage.files import Storage
from tests.support.server import wait_for

_PARTS = ("master", "volume", "filer", "s3")


def find_tool(name):
    """On PATH, or where `.ci/run` installs it."""
    return shutil.which(name) or shutil.which(name, path=Path(sys.prefix, "tools", "bin"))


def free_ports(count):
    with ExitStack() as stack:
        taken = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in taken]


class S3:
    def __init__(self, folder):
        self._folder = Path(folder)
        self._folder.mkdir()
        flags = [f"-{part}.port{kind}" for part in _PARTS for kind in ("", ".grpc")]
        self._ports = dict(zip(flags, free_ports(len(flags)), strict=True))
        self._options = {
            "endpoint": f"http://127.0.0.1:{self._ports['-s3.port']}",
            "access_key_id": "nearplane",
            "secret_access_key": secrets.token_hex(16),
        }
        self.secret = self._options["secret_access_key"]

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def env(self, prefix="files"):
        return {
            "NEARPLANE_STORAGE_URL": f"s3://nearplane/{prefix}",
            "NEARPLANE_STORAGE_OPTIONS": json.dumps(self._options),
        }

    def settings(self, data, prefix="files", **options):
        url = f"s3://nearplane/{prefix}"
        return Settings(data=data, storage_url=url, storage_options=self._options | options)

    def start(self):
        keys = {"AWS_ACCESS_KEY_ID": "nearplane", "AWS_SECRET_ACCESS_KEY": self.secret}
        self.process = subprocess.Popen(
            [
                *(find_tool("weed"), "server", "-dir=.", "-ip=127.0.0.1", "-s3"),
                *("-s3.port.iceberg=0", "-volume.max=0", "-master.volumeSizeLimitMB=256"),
                *("-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"),
                *(f"{flag}={port}" for flag, port in self._ports.items()),
            ],
            cwd=self._folder,
            env=os.environ | keys,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        wait_for(self._takes_files, "the S3 server")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _takes_files(self):
        assert self.process.poll() is None, "SeaweedFS has ended"
        with suppress(OutageError):
            Storage(self.settings(self._folder, "probe")).put("probe", b"1")
            return True
