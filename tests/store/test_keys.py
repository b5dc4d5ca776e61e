import pytest

from graphlabel.store import ConflictError, NotFoundError, Role
from tests.support.stored import query


def test_a_key_works_until_revoked_and_is_never_stored(store):
    assert not store.keys.any_created()
    secret = store.keys.create("dashboard", Role.READ)

    assert store.keys.authenticate(secret).role is Role.READ
    assert store.keys.authenticate(secret[:-1]) is store.keys.authenticate("\0\ud800") is None
    assert secret not in repr(query(store, "SELECT * FROM api_keys"))

    store.keys.revoke("dashboard")
    assert store.keys.authenticate(secret) is None
    assert store.keys.any_created()
    with pytest.raises(NotFoundError):
        store.keys.revoke("dashboard")


def test_a_shared_name_revokes_nothing(store):
    old, new = (store.keys.create("ci", Role.WRITE) for _ in range(2))
    with pytest.raises(ConflictError, match="Several keys"):
        store.keys.revoke("ci")

    store.keys.revoke(store.keys.authenticate(old).id)
    assert store.keys.authenticate(new) is not None
