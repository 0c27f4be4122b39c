import pytest

from controller.lab.hosts import NoHostError, try_a_host


@pytest.fixture
def hosts(tmp_path):
    """Skips a test where a controller cannot be isolated."""
    try:
        if shared := try_a_host(tmp_path):
            pytest.skip(f"hosts would share {shared}")
    except NoHostError as error:
        pytest.skip(str(error))
