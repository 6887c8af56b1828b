import pytest


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """Keep every test's runs away from the real ones."""
    monkeypatch.setenv("SAMEA_BENCH_DIR", str(tmp_path / "runs"))
    return tmp_path / "runs"
