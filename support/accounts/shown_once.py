from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse


def show_once(
    request: HttpRequest, model_admin: admin.ModelAdmin, secret: str, *, title: str, advice: str, then: str
) -> HttpResponse:
    """As the answer to a POST, so that the secret rests in no session, cookie or cache."""
    context = {"opts": model_admin.opts, "secret": secret, "title": title, "advice": advice, "then": then}
    return TemplateResponse(
        request, "admin/accounts/shown_once.html", admin.site.each_context(request) | context
    )
