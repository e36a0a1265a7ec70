"""A bot that is called at its URL."""

from collections.abc import Sequence

from .http_client import HttpClient
from .remote import CallTerms, RemoteBot
from .replies import Reply, max_reply
from .signing import call_digest, signature_headers


class HttpBot(RemoteBot):
    def __init__(self, terms: CallTerms, client: HttpClient, secrets: Sequence[str]) -> None:
        super().__init__(terms)
        self.client, self.secrets = client, secrets

    async def send(self, body: bytes, timeout: float, practice: bool) -> Reply:
        headers = signature_headers(self.secrets, f"msg_{call_digest(self.terms.caller.scope, body)}", body)
        return await self.client.post(body, headers, timeout, max_reply(self.batch_size))
