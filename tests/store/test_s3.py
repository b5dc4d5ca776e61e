"""An S3 server behind a proxy that answers as real ones sometimes do."""

from types import SimpleNamespace

import httpx
import pytest

from graphlabel.store import StorageFullError, UnavailableError
from graphlabel.store.files.storage import Files
from tests.support.flaky import FlakyProxy, answer_with

PART_BYTES = 5 * 2**20  # The least that S3 takes.


@pytest.fixture
def proxy(s3_server, s3_url, monkeypatch):
    with (
        httpx.Client(base_url=s3_server.endpoint, trust_env=False) as client,
        FlakyProxy(SimpleNamespace(client=client)) as proxy,
    ):
        monkeypatch.setenv("AWS_ENDPOINT_URL", proxy.url)
        yield proxy


@pytest.fixture
def files(proxy, s3_url):
    files = Files(s3_url)
    files._fs.default_block_size = PART_BYTES
    return files


def refusal(status, code):
    return answer_with(status, text=f"<Error><Code>{code}</Code><Message>No.</Message></Error>")


def write(files, path, *pieces):
    with files.write(path) as file:
        for piece in pieces:
            file.write(piece)


def read(files, path):
    with files.read(path, whole=True) as file:
        return file.read()


def test_all_parts_but_the_last_have_one_size(files, proxy):
    pieces = b"a" * (PART_BYTES + 100), b"b" * (PART_BYTES + 200)
    write(files, "large", *pieces)
    sizes = [int(part.headers["content-length"]) for part in proxy.seen("PUT .*/large")]
    assert sizes == [PART_BYTES, PART_BYTES, 300]
    assert read(files, "large") == b"".join(pieces)


def test_an_upload_that_fails_leaves_no_parts(files, proxy, s3_url):
    proxy.spoil("PUT .*", refusal(403, "AccessDenied"))
    with pytest.raises(UnavailableError, match=r"read-only.*AccessDenied"):
        write(files, "folder/large", bytes(PART_BYTES + 1))
    assert files.names_in("folder") == []
    assert "<Upload>" not in proxy.service.get(s3_url.removeprefix("s3://") + "?uploads").text


def test_a_500_is_tried_again(files, proxy):
    proxy.spoil("PUT .*", refusal(500, "InternalError"))
    proxy.spoil("GET .*", refusal(502, "BadGateway"))
    write(files, "small", b"content")
    assert read(files, "small") == b"content"


@pytest.mark.parametrize("answer", [(507, "XMinioStorageFull"), (403, "QuotaExceeded")])
def test_a_full_bucket_says_so(files, proxy, answer):
    proxy.spoil("PUT .*", refusal(*answer))
    with pytest.raises(StorageFullError):
        write(files, "small", b"content")


def test_a_key_that_a_bulk_delete_refuses_is_an_error(files, proxy):
    write(files, "folder/kept", b"content")
    write(files, "folder2/other", b"content")
    refused = "<Error><Key>folder/kept</Key><Code>AccessDenied</Code></Error>"
    proxy.spoil("POST .*", answer_with(200, text=f"<DeleteResult>{refused}</DeleteResult>"))
    proxy.spoil("DELETE .*", refusal(403, "AccessDenied"))
    with pytest.raises(UnavailableError, match="AccessDenied"):
        files.remove("folder")

    files.remove("folder")
    assert (files.names_in("folder"), files.names_in("folder2")) == ([], ["other"])
