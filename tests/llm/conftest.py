import pytest

from embercore_build.llm.gateway import Gateway
from tests.support.stand_in import StandIn


@pytest.fixture(autouse=True)
def own_environment(clean_environment, monkeypatch, tmp_path):
    monkeypatch.setenv("EMBERCORE_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("EMBERCORE_RETRY_DELAY", "0.0001")


@pytest.fixture
def server(own_environment, monkeypatch):
    with StandIn() as stand_in:
        for provider in ("openai", "anthropic", "gemini", "ollama"):
            for name, value in stand_in.environment(provider).items():
                monkeypatch.setenv(name, value)
        yield stand_in


@pytest.fixture
def notices():
    return []


@pytest.fixture
def new_gateway(own_environment, notices):
    """Each gateway is another build by the same user."""
    made = []

    def make(**hooks):
        made.append(Gateway(notify=notices.append, **hooks))
        return made[-1]

    yield make
    for each in made:
        each.close()


@pytest.fixture
def gateway(new_gateway):
    return new_gateway()
