"""Who the people of a mailbox are: lists, robots, unwanted mail, and senders that are rewritten or masked."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nodelabel as nl
from nodelabel.io.mail import sources
from tests.io.test_mail import edges, mbox, message

_NUMBERS = itertools.count()


def post(sender, to="dev@x.org", more="", id=None, answers=None, subject="Plan"):
    number = next(_NUMBERS)
    more += f"Message-ID: <{id or number}@m>\n" + f"In-Reply-To: <{answers}@m>\n" * bool(answers)
    return message(sender, to, subject=f"{subject} {number}", more=more)


@pytest.fixture
def box(file):
    return lambda *messages: file("m.mbox", mbox(messages))


def people(path, **options):
    dataset = nl.load(path, **options)
    ids, kinds = dataset.network.ids, dataset.kinds
    return set((ids.filter(kinds.codes == kinds.names.index("person")) if kinds else ids).to_pylist())


def counts(path, **options):
    return {name: count for name, count in nl.describe(path, **options).summary["read"].items() if count}


@pytest.mark.parametrize(
    "header",
    [
        "List-Post: <mailto:dev@x.org>\nList-Unsubscribe: <https://x.org/u>\nPrecedence: bulk\n",
        "List-Id: Developers <dev.x.org>\n",
        "List-Id: <dev.lists.example>\n",
        "X-BeenThere: dev@x.org\n",
        "Mailing-List: list dev@x.org; contact dev+owners@x.org\n",
        "Sender: dev-bounces@x.org\n",
        "Sender: owner-dev@x.org\n",
    ],
)
def test_a_list_is_known_by_its_headers_and_is_no_person(box, header):
    path = box(post("ann@x.org", "dev@x.org, cy@x.org", header))
    assert set(edges(path)) == {("ann@x.org", "list:dev@x.org"), ("ann@x.org", "cy@x.org")}
    assert people(path) == set(nl.features(path).table["node"].to_pylist()) == {"ann@x.org", "cy@x.org"}


@pytest.mark.parametrize(
    "link", ["In-Reply-To: <q@m>\n", "References: <old@m> <q@m>\n", "References: <q@m> <lost@m>\n"]
)
def test_a_reply_on_a_list_links_its_author_to_the_one_answered(box, link):
    listed = "List-Id: <dev.x.org>\n"
    path = box(post("cy@x.org", id="old"), post("ann@x.org", id="q", more=listed), post("bo@x.org", more=link))
    assert {pair for pair in edges(path) if pair[1] != "list:dev@x.org"} == {("bo@x.org", "ann@x.org")}
    assert counts(path).items() >= {"lists": 1, "reply_links": 1}.items()


def test_a_list_without_headers_is_known_by_its_replies_and_gets_no_prediction(box):
    thread = [post("ann@x.org", id="q"), post("bo@x.org", answers="q"), post("cy@x.org", id="r")]
    path = box(*thread, post("di@x.org", answers="r"))
    labels = {"ann@x.org": "red", "cy@x.org": "blue"}
    assert nl.predict(path, labels, method="vote").to_dict() == {"bo@x.org": "red", "di@x.org": "blue"}
    assert set(nl.rank(path, labels, target="red", method="vote").table["node"].to_pylist()) == {"bo@x.org", "di@x.org"}


def test_private_mail_goes_only_where_it_is_addressed(box):
    asked = post("ann@x.org", "bo@x.org, quiet@x.org", id="q")
    forward, blind = post("bo@x.org", "cy@x.org", answers="q"), post("di@x.org", "ann@x.org, quiet@x.org", answers="q")
    found = edges(box(asked, forward, blind))
    assert ("bo@x.org", "ann@x.org") not in found
    assert (found["di@x.org", "ann@x.org"], found["di@x.org", "quiet@x.org"]) == (1, 1)


@pytest.mark.parametrize(
    ("sender", "header", "subject", "count"),
    [
        ("cy@x.org", "Auto-Submitted: auto-replied\n", "Away", "automatic_messages"),
        ("cy@x.org", "", "Automatic reply: Plan", "automatic_messages"),
        ("cy@x.org", "Content-Type: multipart/report;\n report-type=delivery-status\n", "Failed", "automatic_messages"),
        ("builds@x.org", "Auto-Submitted: auto-generated\n", "Built", "automatic_messages"),
        ("Cy <no-reply@x.org>", "", "Your order", "automatic_messages"),
        ("shop@x.org", "List-Unsubscribe: <https://x.org/u>\n", "Sale", "automatic_messages"),
        ("cy@x.org", "X-Gmail-Labels: Opened,Drafts\n", "Plan", "drafts"),
        ("cy@x.org", "X-Gmail-Labels: =?UTF-8?Q?Entw=C3=BCrfe?=\n", "Plan", "drafts"),
        ("cy@x.org", "X-Mozilla-Draft-Info: internal/draft; vcard=0\n", "Plan", "drafts"),
        ("cy@x.org", "X-Unsent: 1\n", "Plan", "drafts"),
        ("cy@x.org", "X-Status: T\n", "Plan", "drafts"),
        ("cy@x.org", "X-Gmail-Labels: Spam,Unread\n", "Plan", "spam_messages"),
        ("cy@x.org", "X-Spam-Flag: YES\n", "Plan", "spam_messages"),
        ("cy@x.org", "X-Keywords: $Junk\n", "Plan", "spam_messages"),
        ("cy@x.org", "X-Gmail-Labels: Trash\n", "Plan", "deleted_messages"),
        ("cy@x.org", "X-Mozilla-Status: 0009\n", "Plan", "deleted_messages"),
        ("cy@x.org", "X-Mozilla-Status2: 00200000\n", "Plan", "deleted_messages"),
        ("cy@x.org", "X-Evolution: 0000001a-0012\n", "Plan", "deleted_messages"),
        ("cy@x.org", "Status: RO\nX-Status: AD\n", "Plan", "deleted_messages"),
    ],
)
def test_unwanted_mail_is_counted_and_left_out(box, sender, header, subject, count):
    path = box(post("ann@x.org", "bo@x.org"), post(sender, "bo@x.org", header, subject=subject))
    assert people(path) == {"ann@x.org", "bo@x.org"}
    assert counts(path)[f"{count}_left_out"] == 1
    assert len(people(path, all_mail=True)) == 3


def test_ordinary_flags_leave_nothing_out(box):
    flags = "X-Gmail-Labels: Inbox,Spam filters\nX-Mozilla-Status: 0011\nStatus: RO\nX-Status: AF\nAuto-Submitted: no\n"
    flags += "X-Spam-Status: No, score=0\nX-Keywords: NonJunk $NotJunk\nX-Evolution: 00000002-0010\n"
    assert people(box(post("abbot@x.org", "bo@x.org", flags))) == {"abbot@x.org", "bo@x.org"}


def test_folders_and_maildir_flags_mark_mail_but_a_live_copy_counts(tmp_path):
    kept = post("ann@x.org", "bo@x.org")
    unwanted = ".Junk/cur/1:2,S", "Deleted Items/2.eml", "cur/3:2,DS", "cur/4:2,ST", "[Gmail]/Drafts.mbox/mbox"
    files = {name: post("cy@x.org", "di@x.org") for name in unwanted} | {"Trash/5": kept, "cur/6:2,RS": kept}
    for name, text in files.items():
        (path := tmp_path / "Trash" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    assert edges(tmp_path / "Trash") == {("ann@x.org", "bo@x.org"): 1}
    assert [counts(tmp_path / "Trash")[f"{kind}_left_out"] for kind in ("drafts", "deleted_messages")] == [2, 2]


def test_a_mailbox_of_spam_alone_names_the_option(box):
    with pytest.raises(nl.InputError, match="`all_mail=True`"):
        nl.load(box(post("cy@x.org", more="X-Gmail-Labels: Spam\n")))


def test_senders_that_a_list_has_rewritten_are_restored(box):
    path = box(
        post("Ann Lee via Dev <dev@x.org>", more="Reply-To: Ann Lee <ann@y.org>\n", id="q"),
        post("\"'Bo Ray' via Dev\" <dev@x.org>", more="Reply-To: dev@x.org\nX-Original-From: bo@y.org\n", answers="q"),
        post("Cy Po via Dev <dev@x.org>", more="Reply-To: dev@x.org\nCc: Cy Po <cy@y.org>\n"),
        post("dev at x.org (Di Ng via Dev)"),
        post("dev at x.org (Ed Oz)"),
        post("flo=40y.org@dmarc.x.org"),
        post("Dev <dev@x.org>", subject="Digest"),
    )
    restored = {f"{name}@y.org" for name in ("ann", "bo", "cy", "flo")}
    assert people(path) == restored | {"Di Ng via dev@x.org", "Ed Oz via dev@x.org"}
    assert ("bo@y.org", "ann@y.org") in edges(path)
    assert counts(path).items() >= {"rewritten_senders": 6, "automatic_messages_left_out": 1}.items()


def test_masked_senders_stay_apart(box):
    senders = [
        "m@r|@ @end|ng |rom ex@mp|e@org (Maria Holt)",
        "m@r|@ @end|ng |rom ex@mp|e@org (M. Holt)",
        "m@r|o @end|ng |rom ex@mp|e@org (Mario Vance)",
        "Ola Berg <o|@ m@iii@g oii ex@mp|e@org>",
        "John Marsh <joh...@x.org>",
        '"Marsh, John" <joh...@x.org>',
        "John Pike <joh...@x.org>",
    ]
    path = box(*(post(sender, "") for sender in senders))
    assert counts(path)["masked_senders"] == len(people(path)) == 5
    assert {"John Marsh <joh...@x.org>", "m@r|o @end|ng |rom ex@mp|e@org"} < people(path)


QUOTED = "From ghost@x.org Mon Dec  3 09:00:00 2001\n" + message("ghost@x.org", "ghoul@x.org")


@given(st.lists(st.sampled_from([0, 0, 0, 7, 10**6]), min_size=1, max_size=5), st.sampled_from([61, 1 << 22]))
def test_a_content_length_is_obeyed_where_it_is_right(tmp_path_factory, errors, chunk):
    bodies = [("Text\n" * 20_000 if error else f"See:\n\n{QUOTED}") for error in errors]
    texts = [
        message(subject=number, more=f"Content-Length: {len(body) + error}\n", body=body)
        for number, (body, error) in enumerate(zip(bodies, errors, strict=True))
    ]
    (path := tmp_path_factory.mktemp("mail") / "m.mbox").write_text(mbox(texts))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sources, "CHUNK_BYTES", chunk)
        found = sources.read_batch([sources.Piece(str(path))], "").messages
    assert [one.subject for one in found] == [str(number) for number in range(len(errors))]


def test_a_patch_is_a_message_only_in_a_file_of_patches(box, file):
    patch = "From 8f3a2b1c Mon Sep 17 00:00:00 2001\n" + message("author@x.org", "")
    assert people(box(message(body=patch), message("c@x.org"))) == {"a@x.org", "b@x.org", "c@x.org"}
    assert counts(file("series.mbox", patch + patch))["messages"] == 2


def test_an_alias_of_a_dash_is_dropped_from_every_kind_of_data(box):
    aliases = {"dev@x.org": "-", "cy@x.org": "-"}
    path = box(post("ann@x.org", id="q"), post("bo@x.org", answers="q"), post("cy@x.org", "ann@x.org"))
    assert edges(path, aliases=aliases) == {("bo@x.org", "ann@x.org"): 1}
    rows = {"from": ["bo@x.org", "cy@x.org", "di@x.org"], "to": ["ann@x.org", "ann@x.org", "dev@x.org"]}
    for table in (rows, rows | {"time": ["2024-03-01 09:00"] * 3}):
        assert people(table, aliases=aliases) == {"ann@x.org", "bo@x.org", "di@x.org"}
        assert counts(table, aliases=aliases)["rows_dropped_by_aliases"] == 2
    mentions = [(1, "ann@x.org"), (1, "cy@x.org"), (2, "dev@x.org")]
    assert nl.cooccur(mentions, aliases=aliases).summary["entities"] == 1


def test_the_review_is_grouped_by_person_and_goes_back_in_as_it_is(box, cli, tmp_path):
    ann = ["Ann Lee <ann@x.org>", "Ann Lee <al@home.example>", "Ann Lee <a1@old.example>"]
    path = box(*(post(sender, "bo@x.org") for sender in [*ann, "j.doe@x.org", "john.doe@x.org", "jane.doe@x.org"]))
    review = tmp_path / "review.csv"
    assert cli("describe", path, "--review", review).status == 0
    assert [tuple(row.values())[:3] for row in nl.describe(path).review.to_pylist()] == [
        ("ann@x.org", "a1@old.example", "yes"),
        ("ann@x.org", "al@home.example", "yes"),
        ("jane.doe@x.org", "j.doe@x.org", "no"),
        ("john.doe@x.org", "j.doe@x.org", "no"),
    ]
    for aliases in (review, nl.describe(path).summary["alias_suggestions"]):
        assert people(path) - people(path, aliases=aliases) == {"a1@old.example", "al@home.example"}
    review.write_text(review.read_text().replace("al@home.example,yes", "al@home.example,No"))
    again = nl.describe(path, aliases=review)
    assert (again.overview.nodes, again.alias_suggestions, again.review.num_rows) == (6, [], 4)
    review.write_text(review.read_text().replace(",No", ",maybe"))
    assert "row 3: the column 'merge' says 'maybe'" in cli("describe", path, "--aliases", review).err


def test_ids_with_different_labels_are_no_merge(box):
    path = box(post("Ann Lee <ann@x.org>", "bo@x.org"), post("Ann Lee <al@y.org>", "bo@x.org"))
    [row] = nl.describe(path, {"ann@x.org": "red", "al@y.org": "blue"}).review.to_pylist()
    assert (row["merge"], row["evidence"]) == ("no", "the same display name, but their labels differ")


def test_a_list_is_a_kind_of_node_that_joins_its_members(box):
    posts = [
        post(f"{name}@x.org", f"{name[0]}-team@x.org", f"List-Id: <{name[0]}-team.x.org>\n")
        for name in ("al", "an", "bo", "bi")
    ]
    found = nl.predict(box(*posts), {"al@x.org": "a", "bo@x.org": "b"})
    assert found.to_dict() == {"an@x.org": "a", "bi@x.org": "b"}
