import pytest
from typer.testing import CliRunner

from graphlabel.cli import app


@pytest.fixture
def graphlabel(tmp_path, monkeypatch):
    """Runs a command in this process. Keyword arguments are settings."""
    # Logging and signal handlers belong to the whole process, which here is pytest's.
    monkeypatch.setattr("graphlabel.logs.configure_logging", lambda settings: None)
    monkeypatch.setattr("signal.signal", lambda number, handler: None)

    def run(*arguments, **settings):
        settings = {"data_dir": tmp_path, "text_encoder": "none", **settings}
        variables = {f"GRAPHLABEL_{name.upper()}": str(value) for name, value in settings.items()}
        return CliRunner().invoke(
            app, [*map(str, arguments)], env=variables, catch_exceptions=False
        )

    return run
