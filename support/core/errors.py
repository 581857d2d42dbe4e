class Refused(Exception):
    """An action said no and changed nothing. The message is for whoever asked."""

    def __init__(self, message: str, *, code: str = "invalid") -> None:
        super().__init__(message)
        self.code = code


class Conflict(Refused):
    """Someone else got there first."""

    def __init__(self, message: str) -> None:
        super().__init__(message, code="conflict")
