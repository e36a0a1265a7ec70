"""The one place that wires the service together."""

from flask import Flask

from farkle_arena.settings import Settings
from farkle_arena.solver.coach import warm_up
from farkle_arena.store import Store

from . import api, web
from .serving.observing import ObservedFlask
from .serving.proxies import behind_proxies


def create_app(settings: Settings | None = None) -> Flask:
    settings = settings or Settings.from_environment()
    app = ObservedFlask(__name__)
    # One byte more than the limit, so that a chunked body that is too long can be told from one that fits.
    app.config.update(
        SETTINGS=settings, STORE=Store(settings), MAX_CONTENT_LENGTH=settings.max_body_bytes + 1
    )
    api.install(app)
    web.install(app)
    app.wsgi_app = behind_proxies(app.wsgi_app, settings.trusted_proxies)  # type: ignore[assignment]
    warm_up()
    return app
