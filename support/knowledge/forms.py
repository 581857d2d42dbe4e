from typing import Any

from django import forms
from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from agents_app.definitions.models import Team

from .entries import with_line_feeds
from .query import MAX_QUERY_CHARACTERS
from .sources import MARKDOWN_SUFFIXES, SHEET_SUFFIXES, Source, is_article_file

EVERY_TEAM = _("Every team")


class BodyField(forms.CharField):
    def to_python(self, value: Any) -> str:
        # Browsers send CRLF, which the next import of the same text would count as a change.
        return with_line_feeds(super().to_python(value) or "")


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.Field):
    def __init__(self, *, attrs: dict[str, Any], **options: Any) -> None:
        super().__init__(required=False, widget=FilesInput(attrs), **options)


class ImportForm(forms.Form):
    uploads = FilesField(
        label=_("Files"),
        attrs={"accept": ",".join(MARKDOWN_SUFFIXES + SHEET_SUFFIXES)},
        help_text=_("Markdown files (.md), each one article. Or a CSV or xlsx file, each row one article."),
    )
    folder = FilesField(
        label=_("Or a folder"),
        attrs={"webkitdirectory": True, "data-only": ",".join(MARKDOWN_SUFFIXES)},
        help_text=_("Takes every Markdown file in it and in its subfolders, and nothing else."),
    )
    team = forms.ModelChoiceField(
        Team.objects.all(),
        label=_("Team"),
        required=False,
        empty_label=EVERY_TEAM,
        help_text=_("Whose agents find these articles. To update articles, choose the team that they have."),
    )

    @property
    def limits(self) -> dict[str, int | None]:
        return {"files": settings.DATA_UPLOAD_MAX_NUMBER_FILES, "bytes": settings.DATA_UPLOAD_MAX_MEMORY_SIZE}

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        uploads: list[UploadedFile] = [
            *data["uploads"],
            *(file for file in data["folder"] if is_article_file(file.name)),
        ]
        if not uploads:
            raise forms.ValidationError(gettext("Choose some files, or a folder that holds .md files."))
        return data | {"sources": [Source(str(file.name), file.read()) for file in uploads]}


class SearchForm(forms.Form):
    query = forms.CharField(
        label=pgettext_lazy("article", "Question"),
        max_length=MAX_QUERY_CHARACTERS,
        help_text=_("In a customer's words, in English or Chinese."),
    )
    team = forms.ModelChoiceField(
        Team.objects.all(),
        label=_("Team"),
        required=False,
        empty_label=_("No team: shared articles only"),
        help_text=_("Its agents search its own articles and those for every team."),
    )
