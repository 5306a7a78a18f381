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
    def __init__(self, folder, *options):
        self.program, self.folder, self.options = find_program("mongod"), folder, options
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def uri(self, database="scout"):
        return f"mongodb://127.0.0.1:{self.port}/{database}"

    def start(self):
        options = f"--port {self.port} --bind_ip 127.0.0.1 --wiredTigerCacheSizeGB 0.25"
        if os.name == "posix":
            options += " --nounixsocket"
        command = [self.program, "--dbpath", self.folder, *options.split(), *self.options]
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
    can_be_slowed = "--setParameter", "enableTestCommands=1"
    with Mongod(tmp_path_factory.mktemp("mongod"), *can_be_slowed) as server:
        yield server


@pytest.fixture
def mongo_uri(mongod):
    """An empty database."""
    return mongod.uri(f"scout_{os.urandom(4).hex()}")
