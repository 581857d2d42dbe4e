from django.contrib import admin

from support.conversations.models import Conversation

from .export_pages import ExportPages
from .list_pages import ListPages
from .pages import TranscriptPages


@admin.register(Conversation)
class ConversationAdmin(ListPages, ExportPages, TranscriptPages):
    pass
