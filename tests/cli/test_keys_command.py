from graphlabel.settings import Settings
from tests.support.stored import migrated_store


def test_a_key_is_created_listed_and_revoked(graphlabel, tmp_path):
    (secret,) = graphlabel("keys", "create", "--role", "read", "my dashboard").stdout.splitlines()
    with migrated_store(Settings(data_dir=tmp_path)) as store:
        key = store.keys.authenticate(secret)
        assert (key.name, key.role) == ("my dashboard", "read")

        listed = graphlabel("keys", "list").stdout
        assert key.id in listed
        assert secret not in listed

        assert graphlabel("keys", "revoke", key.id).exit_code == 0
        assert store.keys.authenticate(secret) is None
    assert "revoked" in graphlabel("keys", "list").stdout
    assert "No active key" in graphlabel("keys", "revoke", key.id).stderr
