import pytest


@pytest.fixture(autouse=True)
def show_logs_of_shared_service(request):
    """A module's `service` outlives its tests, so a failing one prints its logs here."""
    service = request.getfixturevalue("service") if "service" in request.fixturenames else None
    yield
    if service is not None:
        print(service.logs()[-20_000:])
