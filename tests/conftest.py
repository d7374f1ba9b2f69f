import pytest


@pytest.fixture(autouse=True)
def every_figure_is_drawn(caplog):
    """A figure that fails only logs a warning. A test that expects one clears the log."""
    yield
    assert not [r.getMessage() for r in caplog.get_records("call") if r.name.endswith("views.page")]
