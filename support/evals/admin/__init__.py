from . import cases, runs

__all__ = ["cases", "runs"]
