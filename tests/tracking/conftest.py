import pytest


@pytest.fixture(params=range(3))
def seed(request):
    """No test rests on one draw of the speckle."""
    return request.param
