import pytest

from tests.helpers.engine import endpoint


@pytest.fixture(params=["chat_completions", "responses"])
def main(request, model):
    return endpoint(model, style=request.param)
