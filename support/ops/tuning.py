import gc


def collect_less_often() -> None:
    gc.set_threshold(20_000, 20, 20)


def calm_the_collector() -> None:
    """Call once all is imported. Collections then skip what was loaded."""
    gc.collect()
    gc.freeze()
    collect_less_often()
