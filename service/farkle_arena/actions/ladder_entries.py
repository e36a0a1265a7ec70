"""What happens on a ladder when a bot enters, changes its name or version, is paused, or leaves."""

from farkle_arena.ladder import MAX_VERSIONS, Version, baseline, candidate, counted_version, retired, row
from farkle_arena.store.bots.registry import RegisteredBot
from farkle_arena.store.ladders.change import LadderChange, label_of
from farkle_arena.store.ladders.records import BotVersion, Entry, KeptVersion

from .ladder_play import close_match, count_games, hold_match, save_version


def add_entry(change: LadderChange, bot: RegisteredBot) -> None:
    ladder, now = change.ladder, change.now
    if not ladder.was_entered:  # The house bots join the ladder with its first entry.
        for bot_id, kept in ladder.house.items():
            save_version(change, bot_id, kept._replace(since=now))
    version = Version(label_of(bot), now)
    waiting = candidate(bot.id, str(bot.owner_id), version, ladder.house_versions)
    change.put_entry(
        Entry(bot.id, bot.name, bot.connected, now, (version.label,), row(bot.id, version), waiting)
    )
    save_version(change, bot.id, KeptVersion(version, now))


def update_entry(change: LadderChange, bot_id: str, bot: RegisteredBot | None) -> bool:
    """Copy a bot's name and version to its entry, or remove a deleted bot's. Returns whether it changed.

    On a closed ladder only the name follows the bot.
    """
    entry = change.ladder.entries.get(bot_id)
    if entry is None or entry.deleted:
        return False
    if change.ladder.record.is_closed(change.now):
        return bot is not None and rename_entry(change, bot_id, bot.name)
    if bot and (bot.name, label_of(bot)) == (entry.name, entry.label):
        return False
    if bot is None:
        remove_entry(change, bot_id)
        return True
    rename_entry(change, bot_id, bot.name)
    if label_of(bot) != entry.label:
        _retire(change, BotVersion(bot_id, entry.label))
        _make_present(change, BotVersion(bot_id, label_of(bot)))
    return True


def rename_entry(change: LadderChange, bot_id: str, name: str) -> bool:
    """Returns whether the bot had an entry under another name."""
    entry = change.ladder.entries.get(bot_id)
    if entry is None or entry.name == name:
        return False
    change.even_if_full()
    change.put_entry(entry._replace(name=name))
    return True


def remove_entry(change: LadderChange, bot_id: str) -> None:
    """The bot's opponents keep the games that they played against it."""
    for label in change.ladder.entries[bot_id].labels:
        _forget(change, BotVersion(bot_id, label))
    change.remove_entry(bot_id)


def keep_figures(change: LadderChange, bot_id: str) -> None:
    """Keep a deleted bot's entry on an organiser's ladder, since a grade may depend on it."""
    entry = change.ladder.entries[bot_id]
    change.put_entry(entry._replace(deleted=True, paused_at=entry.paused_at or change.now))
    _hold_matches(change, BotVersion(bot_id, entry.label))


def pause(change: LadderChange, bot_id: str) -> None:
    """The bot's match is held, with every game as it stands."""
    entry = change.ladder.entries[bot_id]
    change.put_entry(entry._replace(paused_at=change.now, pauses=entry.pauses + 1))
    change.await_return(bot_id)
    _hold_matches(change, BotVersion(bot_id, entry.label))


def unpause(change: LadderChange, bot_id: str) -> None:
    if not (entry := change.ladder.entries[bot_id]).deleted:
        change.put_entry(entry._replace(paused_at=None))


def _hold_matches(change: LadderChange, player: BotVersion) -> None:
    for tournament_id in change.ladder.open_matches_of(player):
        hold_match(change, tournament_id)


def _retire(change: LadderChange, player: BotVersion) -> None:
    """Count the version's finished games now. Its unfinished matches are held, in case the bot goes back."""
    _hold_matches(change, player)
    for tournament_id in change.ladder.open_matches_of(player):
        if (match := count_games(change, tournament_id)) and match.finished:
            close_match(change, tournament_id)
    if kept := change.version(player):
        change.release_matches(kept.matches[:-1])
        save_version(
            change, player.bot_id, kept._replace(version=retired(kept.version), matches=kept.matches[-1:])
        )


def _make_present(change: LadderChange, player: BotVersion) -> None:
    """A label that the bot has used before goes on from its earlier results."""
    bot_id, label, now = player.bot_id, player.label, change.now
    earlier = [one for one in change.ladder.entries[bot_id].labels if one != label]
    if len(earlier) >= MAX_VERSIONS:
        oldest = _oldest_dispensable(change, bot_id, earlier)
        _forget(change, BotVersion(bot_id, oldest))
        earlier.remove(oldest)
    change.put_entry(change.ladder.entries[bot_id]._replace(labels=(*earlier, label), pauses=0))
    kept = change.version(player) or KeptVersion(Version(label, now), now)
    save_version(change, bot_id, kept._replace(version=kept.version._replace(due_at=now)))


def _oldest_dispensable(change: LadderChange, bot_id: str, labels: list[str]) -> str:
    """The oldest version, other than the verdict's baseline and the one that may have to count."""
    versions = [kept.version for label in labels if (kept := change.version(BotVersion(bot_id, label)))]
    spared = [baseline(versions)]
    if not change.ladder.record.standing:
        spared.append(counted_version(reversed(versions)))
    return next(version.label for version in versions if version not in spared)


def _forget(change: LadderChange, player: BotVersion) -> None:
    for tournament_id in change.ladder.open_matches_of(player):
        close_match(change, tournament_id)
    change.remove_version(player)
