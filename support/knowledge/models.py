import secrets
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db import models
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from agents_app.definitions.models import Team
from agents_app.guardrails.folding import fold

from .terms import article_terms

MAX_BODY_CHARACTERS = 100_000
DERIVED = ("title_key", "terms", "stamp")


def title_key(title: str) -> str:
    return fold(title).strip()


class Article(models.Model):
    title = models.CharField(
        _("title"),
        max_length=300,
        help_text=_("Agents name it as their source. Its words count the most in a search."),
    )
    body = models.TextField(
        pgettext_lazy("article", "body"),
        max_length=MAX_BODY_CHARACTERS,
        help_text=_(
            "What agents may tell customers. Plain text will do, or Markdown: ## Heading, **bold**, - list "
            "item, [link text](https://example.com)."
        ),
    )
    keywords = models.CharField(
        _("keywords"),
        max_length=1000,
        blank=True,
        help_text=_(
            "Other words that customers use for this, such as: money back, 退钱. "
            "A search matches words, not meanings."
        ),
    )
    url = models.CharField(
        _("public URL"),
        max_length=1000,
        blank=True,
        validators=[
            URLValidator(["http", "https"], message=_("Start with https:// or http://, and use no spaces."))
        ],
        help_text=_("Where customers can read it themselves, if anywhere. Agents can link to it."),
    )
    team = models.ForeignKey(
        Team,
        models.CASCADE,
        verbose_name=_("team"),  # Without its team, an article would be every team's.
        null=True,
        blank=True,
        db_index=False,
        related_name="articles",
        help_text=_("Only this team's agents find it. It is deleted if the team is."),
    )
    is_hidden = models.BooleanField(
        _("hidden from agents"), default=False, help_text=_("For a draft, or an article that is out of date.")
    )
    updated_at = models.DateTimeField(_("last changed"), auto_now=True)

    title_key = models.TextField(editable=False)
    terms = models.TextField(editable=False)
    stamp = models.BigIntegerField(editable=False)
    """Drawn anew at each write. The sum of these tells a process whether its index is current."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["title_key", "team"], name="one_article_per_title"),
            models.UniqueConstraint(
                fields=["title_key"], condition=models.Q(team=None), name="one_shared_article_per_title"
            ),
        ]
        # Every search sums the stamps, and should not have to read the articles for that.
        indexes = [models.Index(fields=["team", "is_hidden", "stamp", "id"], name="article_stamps")]
        verbose_name = _("article")
        verbose_name_plural = _("articles")

    def __str__(self) -> str:
        return self.title

    def save(self, **options: Any) -> None:
        self.derive()
        if options.get("update_fields"):
            options["update_fields"] = [*options["update_fields"], *DERIVED]
        super().save(**options)

    def derive(self) -> None:
        """Work out the `DERIVED` fields. A write that bypasses `save` must call this."""
        self.title_key = title_key(self.title)
        self.terms = article_terms(self.title, self.keywords, self.body)
        self.stamp = secrets.randbits(40)  # Millions of them add up within 64 bits.

    def clean(self) -> None:
        twins = Article.objects.filter(team=self.team_id, title_key=title_key(self.title))
        if twins.exclude(pk=self.pk).exists():
            raise ValidationError(
                {"title": gettext("Another article has this title. Edit that one, or change this.")}
            )
