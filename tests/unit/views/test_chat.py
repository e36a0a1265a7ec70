"""Names in a chat message stay text."""

import pytest

from farkle_arena.views.chat import chat_fields

GAP = "\u200b"


def test_a_plain_message():
    fields = chat_fields("Lesson", "finished", [(1, "Ann"), (2, "bot-2.py")], None)
    assert fields["content"] == fields["text"] == "Lesson finished: 1. Ann, 2. bot-2.py"
    assert (fields["allowed_mentions"], fields["mrkdwn"]) == ({"parse": []}, False)
    assert chat_fields("Lesson", "was cancelled", [], None)["text"] == "Lesson was cancelled."


@pytest.mark.parametrize(
    ("name", "discord", "slack"),
    [
        ("@everyone", f"@{GAP}everyone", f"@{GAP}everyone"),
        ("<!channel>", r"\<!channel\>", "&lt;!channel&gt;"),
        ("<@&12>", rf"\<@{GAP}&12\>", f"&lt;@{GAP}&amp;12&gt;"),
        (r"\*a* ||b||", r"\\\*a\* \|\|b\|\|", r"\*a* ||b||"),
        ("# big", r"\# big", "# big"),
        ("[x](http://a.test)", rf"\[x\](http:{GAP}//a.test)", f"[x](http:{GAP}//a.test)"),
        ("chat.test/invite", f"chat.{GAP}test/invite", f"chat.{GAP}test/invite"),
    ],
)
def test_a_name_is_no_mention_link_or_markup(name, discord, slack):
    fields = chat_fields(name, "closed", [(1, name)], None)
    assert (fields["content"], fields["text"]) == (
        f"{discord} closed: 1. {discord}",
        f"{slack} closed: 1. {slack}",
    )


@pytest.mark.parametrize("letter", "*@🎲")
@pytest.mark.parametrize("has_reason", [False, True])
def test_the_longest_message_fits_discords_limit(letter, has_reason):
    long = letter * 5000
    content = chat_fields(long, "finished", [(1000, long)] * 10, long if has_reason else None)["content"]
    assert len(content.encode("utf-16-le")) / 2 <= 2000
