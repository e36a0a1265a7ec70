"""One match of 400 games between bots that take 50 ms a call, with and without batches."""

from tests.benchmarks.measuring import deployed, played, row, running

GAMES = 400


def measure():
    rate = {}
    with running("fast_bot", 0.05) as port, deployed(workers=1) as arena:
        for size in (100, 1):
            bots = [f"{name} {size}" for name in ("one", "two")]
            for name in bots:
                arena.user.admin.register(name, f"http://127.0.0.1:{port}/", batch_size=size)
            rate[size] = GAMES / played(arena.user.admin, bots, games_per_match=GAMES, seed="batch")[1]
    said = (f"{rate[100]:.1f} games/s", f"{rate[1]:.2f} games/s, unbatched")
    return [row("400 games at 50 ms, `batch_size` 100", *said, rate[100] / rate[1], at_least=8)]
