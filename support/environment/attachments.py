"""Where attachments are kept: in the database, or in an S3-compatible bucket."""

import re
from importlib.util import find_spec
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from .variables import check_transport, variable


def attachment_storage(*, demo: bool) -> dict[str, Any]:
    """An entry of Django's STORAGES."""
    if demo or not (bucket := variable("ATTACHMENTS_BUCKET")):
        return {"BACKEND": "support.photos.storage.DatabaseStorage"}
    if not re.fullmatch(r"[\w.-]{3,255}", bucket, re.ASCII):
        raise ImproperlyConfigured("ATTACHMENTS_BUCKET must be a bucket's name alone, such as acme-support.")
    # Without keys, boto3 would look for others, also at a cloud's metadata address.
    keys = {name: variable(f"ATTACHMENTS_{name.upper()}") for name in ("access_key", "secret_key")}
    if not all(keys.values()):
        raise ImproperlyConfigured(
            "ATTACHMENTS_BUCKET is set, so ATTACHMENTS_ACCESS_KEY and ATTACHMENTS_SECRET_KEY must be too."
        )
    if not re.fullmatch("[a-z0-9-]+", region := variable("ATTACHMENTS_REGION") or "us-east-1"):
        raise ImproperlyConfigured("ATTACHMENTS_REGION must look like eu-west-1.")
    endpoint = variable("ATTACHMENTS_ENDPOINT") or f"https://s3.{region}.amazonaws.com"
    check_transport("ATTACHMENTS_ENDPOINT", endpoint)
    if not (find_spec("storages") and find_spec("boto3")):
        raise ImproperlyConfigured("ATTACHMENTS_BUCKET needs Switchboard installed with its [s3] extra.")
    return {
        "BACKEND": "support.photos.bucket.BucketStorage",
        "OPTIONS": {"bucket_name": bucket, "endpoint_url": endpoint, "region_name": region, **keys},
    }
