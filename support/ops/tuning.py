import gc


def calm_the_collector() -> None:
    """Call once all is imported. Collections then skip what was loaded, and come less often."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(20_000, 20, 20)
