"""Every task takes the key of one row. Whatever it logs names both."""

from typing import Any

from support.core.log_context import forget_ids, note_in_logs


def note_task(task: Any, args: Any, **_: Any) -> None:
    note_in_logs(task=task.name.removeprefix("support."))
    if args and args[0]:
        parameter = task.run.__code__.co_varnames[0]
        note_in_logs(**{parameter if parameter.endswith("_id") else "key": args[0]})


def forget_task(**_: Any) -> None:
    forget_ids()
