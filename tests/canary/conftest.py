from tests.studio.conftest import studio

__all__ = ["studio"]
