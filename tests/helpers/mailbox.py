"""What a mail server on loopback has been given, by recipient."""

from email import message_from_bytes, policy


class Mailbox:
    def __init__(self):
        self.letters, self.is_down = {}, False

    async def handle_DATA(self, server, session, envelope):
        if self.is_down:
            return "451 Try later"
        letter = message_from_bytes(envelope.content, policy=policy.default)
        self.letters.setdefault(envelope.rcpt_tos[0], []).append(
            f"{letter['Subject']}\n{letter.get_content()}"
        )
        return "250 OK"
