from tests.memory.conftest import library, machine, mongo_uri, mongod  # noqa: F401
