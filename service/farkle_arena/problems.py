"""A refusal that the API reports as problem+json and the pages as an error page."""


class Problem(Exception):
    """`code` is stable. `detail` names the cause and the mend."""

    def __init__(self, status: int, code: str, detail: str, retry_after: int | None = None) -> None:
        super().__init__(detail)
        self.status, self.code, self.detail, self.retry_after = status, code, detail, retry_after


def not_found(thing: str, look_at: str) -> Problem:
    return Problem(404, "not_found", f"There is no such {thing}. See {look_at}.")
