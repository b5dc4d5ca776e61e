import json
import shutil
import socket
import subprocess
import sys

import pytest

from graphlabel.settings import Settings
from graphlabel.store.cleanup.ownership import claim_storage
from tests.support.processes import free_port
from tests.support.stored import migrated_store, upload

# Neither is connected to before the command fails or ends.
BROKER = "memory://"
PASSWORD = "hunter2"


def assert_one_line(result, *words):
    assert result.exit_code != 0
    assert len(result.stderr.splitlines()) == 1
    assert all(word in result.stderr for word in words), result.stderr
    assert PASSWORD not in result.output


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)


def test_help_imports_nothing_heavy():
    loaded = python("import sys, graphlabel.cli; print(*sys.modules)").stdout.split()
    assert not {"torch", "sqlalchemy", "fastapi"} & set(loaded)


@pytest.mark.parametrize(
    "setting",
    [
        {"lease_seconds": "soon"},
        {"device": "gpu"},
        {"max_upload_bytes": "0"},
        {"upload_limits": "{oops"},
        {"database_url": f"mysql://me:{PASSWORD}@127.0.0.1/db"},
        {"database_url": f"postgresql://me:a@{PASSWORD}@127.0.0.1:1/db"},
        {"database_url": PASSWORD},
        {"storage_url": "ftp://127.0.0.1/files"},
    ],
)
def test_a_bad_setting_is_named(graphlabel, setting):
    assert_one_line(graphlabel("migrate", **setting), f"GRAPHLABEL_{next(iter(setting)).upper()}")


def test_a_port_in_use_is_named(graphlabel):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert_one_line(graphlabel("serve", "--port", port), str(port), "in use")


def test_a_database_that_is_down_is_named_without_its_password(graphlabel):
    url = f"postgresql://me:{PASSWORD}@127.0.0.1:{free_port()}/db"
    assert_one_line(graphlabel("migrate", database_url=url), "database", "refused")


def test_a_data_folder_that_cannot_be_made_is_named(graphlabel, tmp_path):
    (tmp_path / "file").touch()
    assert_one_line(graphlabel("migrate", "--data-dir", tmp_path / "file"), "Cannot keep data")


def test_a_file_that_is_no_database_is_named(graphlabel, tmp_path):
    (tmp_path / "graphlabel.db").write_text("Not a database. " * 100)
    assert_one_line(graphlabel("migrate"), "not a database")


def test_with_a_broker_only_migrate_changes_the_schema(graphlabel):
    assert_one_line(graphlabel("worker"), "GRAPHLABEL_BROKER_URL")
    for command in ("serve", "worker"):
        assert_one_line(graphlabel(command, broker_url=BROKER), "graphlabel migrate")

    assert graphlabel("migrate").exit_code == 0
    assert graphlabel("worker", "--check", broker_url=BROKER).exit_code == 0
    assert_one_line(graphlabel("worker", broker_url="nonsense://"), "GRAPHLABEL_BROKER_URL")


def test_a_check_fails_on_any_storage_but_the_apis(graphlabel, tmp_path):
    def check(storage):
        return graphlabel("worker", "--check", broker_url=BROKER, storage_url=tmp_path / storage)

    with migrated_store(Settings(data_dir=tmp_path / "other")) as other:
        claim_storage(other)
    with migrated_store(Settings(data_dir=tmp_path)) as store:
        claim_storage(store)
        assert check("files").exit_code == 0
        assert_one_line(check("empty"), "GRAPHLABEL_STORAGE_URL")
        assert_one_line(check("other/files"), "another database")

        store.datasets.create(upload())
        shutil.copytree(tmp_path / "files", tmp_path / "old copy")
        newest = store.datasets.create(upload())
        assert check("files").exit_code == 0
        for storage in ("empty", "old copy"):
            assert_one_line(check(storage), newest.id, "GRAPHLABEL_STORAGE_URL")
    assert not (tmp_path / "empty").exists()


def test_logs_are_json_lines_without_secrets():
    log = python(
        f"""
import logging, structlog
from graphlabel.logs import configure_logging
from graphlabel.settings import Settings
configure_logging(Settings())
structlog.contextvars.bind_contextvars(job_id="j1")
structlog.get_logger().info("ours", header="Bearer gl_{PASSWORD * 6}")
logging.getLogger("celery").error("Cannot reach %s", "redis://:{PASSWORD}@host/0")
"""
    ).stderr
    ours, theirs = map(json.loads, log.splitlines())

    assert (ours["event"], ours["job_id"], theirs["level"]) == ("ours", "j1", "error")
    assert PASSWORD not in log
