"""`farkle serve`: the API and the pages.

gevent must patch the standard library before Redis's client, `ssl` or the app is imported, and must not
patch a process that only asks for this command's options. So those are imported inside the command.
"""

import os
import shutil
import tempfile

import click

from .listening import authority, check_port, host_option, port_option


def scratch_folder() -> str:
    """For the metrics and gunicorn's heartbeats.

    It is in memory where there is such a folder, because writing to a mapped file on a full disk kills the
    process, and because a read-only container has no other.
    """
    in_memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    try:
        return tempfile.mkdtemp(prefix="farkle-serve-", dir=in_memory)
    except OSError:
        message = "The web server needs a folder that it can write to. Mount /dev/shm, or set TMPDIR."
        raise click.ClickException(message) from None


@click.command("serve")
@host_option
@port_option
@click.option(
    "--processes",
    type=click.IntRange(1, 256),
    default=2,
    show_default=True,
    help="How many web server processes to run.",
)
def command(host: str, port: int, processes: int) -> None:
    """Serve the API and the pages. Scoring and refereeing work even without Redis."""
    from gevent import monkey

    monkey.patch_all()
    from farkle_arena.http.server.gunicorn import Gunicorn
    from farkle_arena.system.collector import loading

    from .starting import start_part
    from .storage import look_at_redis

    check_port(host, port)
    settings, parent = start_part(), os.getpid()
    look_at_redis(settings.redis_url)
    # prometheus_client adds up the processes' counts through files here, and looks for it when imported.
    scratch = os.environ["PROMETHEUS_MULTIPROC_DIR"] = scratch_folder()

    @loading()
    def make_app() -> object:
        from farkle_arena.http.app import create_app
        from farkle_arena.http.server.threads import use_thread_for_long_reads

        app = create_app(settings)
        use_thread_for_long_reads(app.config["STORE"], settings.redis_url)
        return app

    try:
        Gunicorn(make_app, authority(host, port), processes, scratch=scratch).run()
    finally:
        if os.getpid() == parent:  # Gunicorn's workers leave through here too.
            shutil.rmtree(scratch, ignore_errors=True)
