import sqlite3
from contextlib import closing

import pytest

from nodelabel.news.model import NameModel
from tests.news.site import Site


@pytest.fixture
def site():
    server = Site()
    yield server
    server.close()


@pytest.fixture
def store(tmp_path):
    return tmp_path / "news.db"


@pytest.fixture
def sql(store):
    def run(query):
        with closing(sqlite3.connect(store)) as connection, connection:
            return connection.execute(query).fetchall()

    return run


@pytest.fixture(scope="session")
def _loaded_model():
    return NameModel()


@pytest.fixture
def model(_loaded_model, monkeypatch):
    """The real default model, loaded once for all tests, also where a verb asks for it."""
    monkeypatch.setattr("nodelabel.api.news.NameModel", lambda name: _loaded_model)
    return _loaded_model
