from . import edges, providers, releases, teams

__all__ = ["edges", "providers", "releases", "teams"]
