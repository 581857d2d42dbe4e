from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet, TextField
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.html import escape, format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from agents_app.definitions.models import Team
from agents_app.runtime.values import Kind
from support.accounts.access import require
from support.accounts.actions import audit
from support.conversations.markup import message_html
from support.core.errors import Refused

from .actions import import_articles
from .forms import EVERY_TEAM, BodyField, ImportForm, SearchForm
from .models import Article
from .search import search_articles


class TeamFilter(admin.RelatedFieldListFilter):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.empty_value_display = escape(EVERY_TEAM)


@admin.register(Article)
class ArticleAdmin(admin.ModelAdmin):
    formfield_overrides = {TextField: {"form_class": BodyField}}
    list_display = ["title", "shown_team", "is_found", "updated_at"]
    list_filter = [("team", TeamFilter), "is_hidden"]
    list_select_related = ["team"]
    ordering = ["title_key"]
    readonly_fields = ["preview"]
    search_fields = ["title", "keywords", "body"]
    search_help_text = _("Finds exact text in a title, keywords or body, in hidden articles too.")

    class Media:
        css = {"all": ["switchboard/knowledge.css"]}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Article]:
        return super().get_queryset(request).defer("terms")

    def get_fields(self, request: HttpRequest, obj: Article | None = None) -> Any:
        return ["title", "body", "keywords", "url", "team", "is_hidden", *(["preview"] if obj else [])]

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        return super().formfield_for_foreignkey(db_field, request, empty_label=EVERY_TEAM, **kwargs)

    @admin.display(description=_("team"), ordering="team__name")
    def shown_team(self, article: Article) -> str:
        return str(article.team or EVERY_TEAM)

    @admin.display(description=_("agents find it"), boolean=True, ordering="is_hidden")
    def is_found(self, article: Article) -> bool:
        return not article.is_hidden

    @admin.display(description=_("Preview, as last saved"))
    def preview(self, article: Article) -> str:
        return format_html('<div class="article">{}</div>', message_html(Kind.AGENT, article.body))

    def get_urls(self) -> list[URLPattern]:
        guard = self.admin_site.admin_view
        return [
            path("import/", guard(self.import_view), name="knowledge_article_import"),
            path("try/", guard(self.try_view), name="knowledge_article_try"),
            *super().get_urls(),
        ]

    def import_view(self, request: HttpRequest) -> HttpResponse:
        if not (self.has_add_permission(request) and self.has_change_permission(request)):
            raise PermissionDenied
        form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
        result = None
        if form.is_valid():
            try:
                result = import_articles(form.cleaned_data["sources"], form.cleaned_data["team"])
            except Refused as refusal:
                form.add_error(None, str(refusal))
            else:
                user = require(request)
                audit(
                    "articles.imported",
                    user,
                    actor=user,
                    added=len(result.added),
                    updated=len(result.updated),
                )
        return self._page(request, "import", title=gettext("Import articles"), form=form, result=result)

    def try_view(self, request: HttpRequest) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        form = SearchForm(request.GET or None, initial={"team": Team.objects.order_by("pk").first()})
        hits = None
        if form.is_valid():
            team = form.cleaned_data["team"]
            hits = search_articles(team and team.pk, form.cleaned_data["query"])
        return self._page(request, "try", title=gettext("Try a search"), form=form, hits=hits)

    def _page(self, request: HttpRequest, name: str, **context: Any) -> HttpResponse:
        context |= self.admin_site.each_context(request)
        return TemplateResponse(request, f"admin/knowledge/{name}.html", context)
