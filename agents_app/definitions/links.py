from django.db.models import Model
from django.urls import reverse


def edit_url(row: Model) -> str:
    return reverse(f"admin:definitions_{row._meta.model_name}_change", args=[row.pk])
