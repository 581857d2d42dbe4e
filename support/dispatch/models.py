from django.db import models


class StaffAlert(models.Model):
    """How far staff have been e-mailed about one kind of waiting work."""

    kind = models.CharField(max_length=20, primary_key=True)
    covers_through = models.DateTimeField(null=True)
    not_before = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.kind
