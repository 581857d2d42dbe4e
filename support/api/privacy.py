from tempfile import TemporaryFile
from typing import Any

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from ninja import Router

from support.conversations.models import Customer
from support.privacy import erasing, exporting

from .access import ApiRequest, Key
from .schemas import Id

router = Router(tags=["customers"])

_ZIP = {
    "description": "OK",
    "content": {"application/zip": {"schema": {"type": "string", "format": "binary"}}},
}


@router.get("/{int:id}/export", auth=Key("privacy.export_customer"), openapi_extra={"responses": {200: _ZIP}})
def export_customer(request: ApiRequest, id: Id) -> FileResponse:
    """All that is held about the customer, staff's notes included, as a ZIP file."""
    customer = get_object_or_404(Customer, pk=id)
    file = TemporaryFile()  # noqa: SIM115 - The response closes it.
    exporting.export_customer(customer, file, by=request.auth.account)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"customer-{id}.zip")


@router.post("/{int:id}/erase", response=dict[str, int], auth=Key("privacy.erase_customer"))
def erase_customer(request: ApiRequest, id: Id) -> Any:
    """For good. It answers with how much there was, or 409 while a refund or a change is unfinished."""
    return erasing.erase_customer(get_object_or_404(Customer, pk=id), by=request.auth.account)
