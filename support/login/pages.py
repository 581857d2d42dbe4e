"""What the log-in pages share."""

from typing import Any

from django.contrib.auth.views import RedirectURLMixin
from django.http import HttpResponse
from django.utils.decorators import method_decorator
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.generic import FormView

from support.core.errors import Refused

from .throttle import Locked


@method_decorator([never_cache, sensitive_post_parameters()], name="dispatch")
class Page(RedirectURLMixin, FormView):
    """A form on a card. What `submit` refuses is shown above it."""

    next_page = "console:home"

    def submit(self, form: Any) -> HttpResponse:
        raise NotImplementedError

    def form_valid(self, form: Any) -> HttpResponse:
        try:
            return self.submit(form)
        except Refused as refusal:
            form.add_error(None, str(refusal))
            response = self.form_invalid(form)
            if isinstance(refusal, Locked):
                response.status_code, response["Retry-After"] = 429, refusal.seconds
            return response

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(next=self.get_redirect_url(), **context)
