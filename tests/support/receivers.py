"""A receiver of notifications, on loopback."""

from standardwebhooks import Webhook


class ReceiverServer:
    """It answers with each of `statuses` in turn, and then with the last of them for ever."""

    def __init__(self, new_bot, *statuses, delay=0.0):
        self.statuses = list(statuses or [204])
        self.server = new_bot(misbehave=self._answer, keep_calls=True, delay=delay)
        self.url, self.posts = f"{self.server.url}hooks/private-token", self.server.calls

    def _answer(self, handler, _):
        handler.reply(b"", self.statuses.pop(0) if len(self.statuses) > 1 else self.statuses[0])

    def events(self, secret):
        """The bodies, each verified by the Standard Webhooks library."""
        return [Webhook(secret).verify(body, headers) for headers, body in self.posts]

    @property
    def ids(self):
        return [headers["webhook-id"] for headers, _ in self.posts]
