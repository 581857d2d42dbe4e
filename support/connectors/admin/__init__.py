from . import tools  # noqa: F401 - Registers the admin.
