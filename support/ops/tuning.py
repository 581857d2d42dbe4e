import gc

_YOUNG_OBJECTS = 20_000


def collect_less_often() -> None:
    gc.set_threshold(_YOUNG_OBJECTS, 20, 20)


def calm_the_collector() -> None:
    """For a service, once all is imported. Collections then skip what was loaded."""
    gc.collect()
    gc.freeze()
    # The older generations must come soon, or dead sockets and pages pile up there for hours.
    gc.set_threshold(_YOUNG_OBJECTS, 1, 5)
