from . import providers, releases, teams

__all__ = ["providers", "releases", "teams"]
