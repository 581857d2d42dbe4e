from .announcing import announce_some
from .models import Delivery


def drop_after_restore() -> int:
    """What was waiting in a backup has probably been sent since. It stays in the log, to resend by hand."""
    while announce_some()[1]:
        pass
    return Delivery.objects.filter(due_at__isnull=False).update(state=Delivery.State.FAILED, due_at=None)
