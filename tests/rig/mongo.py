"""A real mongod on loopback."""

import os
import shutil
import socket
import subprocess
import time

import pytest


def find_program(*names):
    """The first of `names` on PATH. Without one the test is skipped, but never in CI."""
    if path := next(filter(None, map(shutil.which, names)), None):
        return path
    stop = pytest.fail if os.environ.get("CI") else pytest.skip
    return stop(f"{names[0]} is not on PATH")


class Mongod:
    def __init__(self, folder):
        self.program, self.folder = find_program("mongod"), folder
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def uri(self, database="scout"):
        return f"mongodb://127.0.0.1:{self.port}/{database}"

    def start(self):
        options = f"--port {self.port} --bind_ip 127.0.0.1 --wiredTigerCacheSizeGB 0.25"
        options += " --nounixsocket" * (os.name == "posix")
        command = [self.program, "--dbpath", self.folder, *options.split()]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        while self.process.poll() is None:
            try:
                return socket.create_connection(("127.0.0.1", self.port)).close()
            except OSError:
                time.sleep(0.05)
        raise RuntimeError(f"mongod ended with status {self.process.returncode}")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder)


@pytest.fixture(scope="session")
def mongod(tmp_path_factory):
    with Mongod(tmp_path_factory.mktemp("mongod")) as server:
        yield server


@pytest.fixture
def mongo_uri(mongod):
    """An empty database."""
    return mongod.uri(f"scout_{os.urandom(4).hex()}")
