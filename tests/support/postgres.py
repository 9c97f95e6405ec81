"""Scratch PostgreSQL databases, on the server that FIXTRAIL_TEST_POSTGRES names."""

import os
import uuid
from contextlib import contextmanager

import pytest
import sqlalchemy as sa

SERVER_VARIABLE = "FIXTRAIL_TEST_POSTGRES"


@contextmanager
def scratch_database():
    """Yields the URL of a new, empty database."""
    server = os.environ.get(SERVER_VARIABLE)
    if not server:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{SERVER_VARIABLE} names no PostgreSQL server")
    url = sa.make_url(server)
    engine = sa.create_engine(url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT")
    name = f"fixtrail_{uuid.uuid4().hex}"
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
    try:
        yield url.set(database=name).render_as_string(hide_password=False)
    finally:
        with engine.connect() as connection:
            connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
        engine.dispose()
