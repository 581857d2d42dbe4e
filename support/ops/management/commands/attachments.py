from typing import Any

from django.core.management import CommandParser

from support.backup.progress import Counter
from support.ops.command import DeskCommand
from support.photos.moving import move_to_bucket


class Command(DeskCommand):
    help = "Move attachments from the database into the bucket. The desk can run meanwhile."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", choices=["move"])

    def handle(self, **options: Any) -> None:
        counter = Counter(self.say, "attachments")
        move_to_bucket(counter.add)
        self.say(f"Moved into the bucket: {counter.done:,}. The database holds no attachment now.")
