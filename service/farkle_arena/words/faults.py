"""What a bot's author is told of a fault: what happened, and what to change. The keys are `FaultKind`s."""

WHAT_HAPPENED = {
    "timeout": "the bot did not answer in time",
    "unreachable": "the bot could not be reached",
    "bad_status": "the bot answered with an HTTP error",
    "bad_reply": "the bot's answer was not an action",
    "too_large": "the bot's answer was too large",
    "illegal_action": "the bot chose an illegal action",
    "blocked_address": "the bot's address is not allowed here",
}
_MENDS = {
    "timeout": "Answer within the request's time limit, and send a Content-Length or close the connection.",
    "unreachable": "Look for a crash in the bot's own output, and check the URL's scheme and port.",
    "bad_status": "Look for an error in the bot's own output, and answer with status 200.",
    "bad_reply": 'Answer with a legal action as JSON, such as {"type": "roll", "keep": [1]}.',
    "too_large": "Send the action alone.",
    "illegal_action": "Return one of the request's legal actions as it is.",
    "blocked_address": "Serve the bot on an ordinary IP address.",
}
_BATCHES = "With a batch size above 1 a call is an array. Answer with an array of actions, in its order."
_CONNECTED_MENDS = {
    "timeout": "Return within the request's time limit. The trip to the arena and back counts too.",
    "unreachable": "Run connect.py and leave it running, on a computer that stays awake.",
    "bad_reply": "Fix the error that connect.py printed, and return one of the request's legal actions.",
}


def mend(kind: str, status: int | None, batch_size: int, connected: bool = False) -> str:
    """What to change, in a sentence or two. `status` is that of the bot's reply, if one came."""
    if connected:
        return _CONNECTED_MENDS.get(kind, _MENDS[kind])
    status = status or 0
    if status in (401, 403):
        return "If the bot checks signatures, give it the signing secret that the arena gave last."
    if status in (404, 405, 501):
        return "Accept POST at exactly this path, or fix the URL."
    if status == 413:
        lower = ", or lower the batch size" if batch_size > 1 else ""
        return (
            f"The bot's server refuses a body this large. Raise its limit{lower}. Express stops at 100 kB, "
            "about 80 requests, unless given express.json({limit: '10mb'})."
        )
    if 300 <= status < 400:
        return "Give the URL that it redirects to. A slash at the end often makes the difference."
    if batch_size > 1 and kind == "unreachable":  # A server that crashes on an array closes the connection.
        return f"{_MENDS[kind]} {_BATCHES}"
    if batch_size > 1 and kind in ("bad_status", "bad_reply"):
        return _BATCHES
    if status >= 500:
        return "The bot failed on this request: look for the error in its own output."
    return _MENDS[kind]
