import gc


def collect_less_often() -> None:
    # The older generations must still come soon, or dead sockets and pages pile up there for hours.
    gc.set_threshold(20_000, 1, 5)


def calm_the_collector() -> None:
    """Call once all is imported. Collections then skip what was loaded."""
    gc.collect()
    gc.freeze()
    collect_less_often()
