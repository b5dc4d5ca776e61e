"""Users' own databases, for the client to read and write."""

import runpy

import sqlalchemy

from tests.support.requirements import ROOT

SHOP = runpy.run_path(ROOT / "examples" / "shop" / "generate.py")


def run_sql(url, script):
    """Statements between semicolons, in one transaction. Returns the rows of the last one."""
    engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    with engine.begin() as connection:
        for statement in script.split(";"):
            result = connection.exec_driver_sql(statement)
        return [tuple(row) for row in result] if result.returns_rows else []


def make_shop(folder):
    """The URL of the example's database."""
    SHOP["main"](folder / "shop.db")
    return f"sqlite:///{folder / 'shop.db'}"
