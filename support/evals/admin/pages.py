from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse


def page(request: HttpRequest, name: str, /, **context: Any) -> HttpResponse:
    return TemplateResponse(request, f"admin/evals/{name}.html", admin.site.each_context(request) | context)
