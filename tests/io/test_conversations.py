"""Threads, Slack and mail that has been exported as a table."""

import json
import shutil

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nodelabel as nl
from tests.io.test_mail import edges

POSTS = [(1, None, "ann"), (2, 1, "bo"), (3, 2, "ann"), (4, 1, "cy"), (5, None, "di")]
REPLIES = {("bo", "ann"): 1, ("ann", "bo"): 1, ("cy", "ann"): 1}


@pytest.mark.parametrize(
    "names",
    [
        ["id", "parent_id", "author", "created_utc"],
        ["Id", "ParentId", "OwnerUserId", "CreationDate"],
        ["comment_id", "in_reply_to_id", "user.login", "created_at"],
        ["message_id", "reply_to", "user_id", "timestamp"],
        ["id", "parent", "author"],
    ],
)
def test_a_reply_in_a_table_of_posts_goes_to_the_author_of_its_parent(tmp_path, names):
    rows = [(*post, f"2024-03-0{post[0]} 09:00")[: len(names)] for post in POSTS]
    frame = pd.DataFrame(rows, columns=names).assign(text="Hello, all")
    frame.to_csv(tmp_path / "posts.csv", index=False)  # with 1.0 for the parent 1
    assert edges(frame) == edges(tmp_path / "posts.csv") == REPLIES
    network = nl.load(frame).network
    assert (network.ids.to_pylist(), network.directed) == (["ann", "bo", "cy", "di"], True)


@given(st.lists(st.tuples(st.integers(0, 30), st.sampled_from("abcd")), min_size=2, max_size=20), st.randoms())
def test_any_forest_of_posts_in_any_order(posts, random):
    rows = [(n + 1, parent % n + 1 if n else 0, author) for n, (parent, author) in enumerate(posts)]
    pairs = [(author, rows[parent - 1][2]) for _, parent, author in rows if parent]
    random.shuffle(rows)
    found = edges(pd.DataFrame(rows, columns=["id", "parent_id", "author"]))
    assert found == {pair: pairs.count(pair) for pair in pairs if pair[0] != pair[1]}


def test_deleted_authors_robots_and_missing_parents_are_counted(file):
    rows = "a,t3_x,ann\nb,t1_a,[deleted]\nc,t1_b,bo\nd,t1_a,AutoModerator\ne,t1_a,cy\nf,t1_d,cy\n"
    path = file("reddit.csv", "id,parent_id,author\n" + rows)
    assert edges(path) == {("cy", "ann"): 1}
    for part in ("without an author, left out: 1", "'AutoModerator'", "not in the table: 1"):
        assert part in repr(nl.describe(path))
    assert ("AutoModerator", "ann") in edges(path, all_mail=True)


def test_posts_that_each_thread_numbers_for_itself(file):
    rows = "7,1,1,,ann\n8,1,2,1,bo\n9,2,1,,cy\n10,2,2,1,bo\n"
    path = file("forum.csv", "id,topic_id,post_number,reply_to_post_number,username\n" + rows)
    assert edges(path) == {("bo", "ann"): 1, ("bo", "cy"): 1}


def test_columns_with_other_names_and_tables_that_are_no_threads(file):
    path = file("posts.csv", "nr,antwort,wer\n1,,ann\n2,1,bo\n")
    assert edges(path, message_column="nr", parent_column="antwort", source_column="wer") == {("bo", "ann"): 1}
    with pytest.raises(nl.InputError, match="`message_column`"):
        nl.load(path, parent_column="antwort")
    with pytest.raises(nl.InputError, match="row 3: the post '1' also has another author"):
        nl.load(file("posts.csv", "id,parent,author\n1,,ann\n1,,bo\n2,1,cy\n"))
    with pytest.raises(nl.InputError, match=r"no 'parent' .* is the 'id' of a row"):
        nl.load(file("posts.csv", "id,parent,author\n1,x,ann\n2,y,bo\n"))
    with pytest.raises(nl.InputError, match="no post by a person"):
        nl.load(file("posts.csv", "id,parent_id,author\n"))
    mail = "id,in_reply_to,from,to,date\n1,,ann,bo,2024-03-01\n2,1,bo,cy,2024-03-02\n"
    assert edges(file("mail.csv", mail)) == {("ann", "bo"): 1, ("bo", "cy"): 1}


def test_outlooks_csv_file(file):
    parts = ("Name", "Address", "Type")
    header = ",".join(["Subject", *(f"{field}: ({part})" for field in ("From", "To", "CC", "BCC") for part in parts)])
    inside = "/o=Firm/ou=Exchange Administrative Group (FY)/cn=Recipients/cn=ed"
    rows = [
        f'Plan,Ann,Ann@x.org,SMTP,"Ray, Bo;Ed",bo@x.org;{inside},SMTP;EX,Cy,cy@x.org,SMTP,Di,di@x.org,SMTP',
        f"Re: Plan,Ed,{inside.upper()},EX,Ann,ann@x.org,SMTP,,,,,,",
        "Unsent,,,,Flo,flo@x.org,SMTP,,,,,,",
        "Order,Shop,no-reply@x.org,SMTP,Ann,ann@x.org,SMTP,,,,,,",
    ]
    path = file("outlook.csv", "\r\n".join([header, *rows]))
    reached = ["bo@x.org", "cy@x.org", "di@x.org", inside.lower()]
    assert set(edges(path)) == {(inside.lower(), "ann@x.org"), *(("ann@x.org", name) for name in reached)}
    assert nl.load(path).network.directed


def test_a_message_trace(file):
    rows = [
        "origin_timestamp_utc,sender_address,recipient_status,message_subject,total_bytes",
        '2024-05-06T08:00:00.0000000Z,ida@x.org,"ola@x.org##Receive, Deliver;per@y.org##Receive, Send",Plan,100',
        '2024-05-06T09:00:00.0000000Z,ola@x.org,"ida@x.org##Receive, Deliver",Re: Plan,200',
        '2024-05-06T09:01:00.0000000Z,<>,"ola@x.org##Receive, Deliver",Undeliverable,300',
    ]
    path = file("trace.csv", "\n".join(rows))
    assert set(edges(path)) == {("ida@x.org", "ola@x.org"), ("ida@x.org", "per@y.org"), ("ola@x.org", "ida@x.org")}
    assert nl.features(path).table.select(["node", "HourOut"]).to_pylist()[0] == {"node": "ida@x.org", "HourOut": 8.5}


@pytest.fixture
def slack(tmp_path):
    def said(user, second, **more):
        return {"type": "message", "user": user, "ts": f"{1709283600 + second}.000100", "text": "Hello", **more}

    thread = said("U1", 0)["ts"]
    users = [
        {"id": f"U{number}", "name": name, "profile": {"email": f"{name}@x.org"}, "is_bot": name == "deploy"}
        for number, name in enumerate(["ann", "bo", "cy", "di", "deploy"], 1)
    ]
    files = {
        "users.json": users,
        "channels.json": [{"id": "C1", "name": "general", "members": ["U1", "U2", "U3", "U4"]}],
        "dms.json": [{"id": "D1", "members": ["U3", "U4"]}],
        "general/2024-03-01.json": [
            said("U1", 0, thread_ts=thread),
            said("U4", 1, subtype="channel_join", text="<@U4> has joined", inviter="U1"),
            said("U5", 2, text="<@U1> done"),
            said("U3", 3, text="Ask <@U2|bo> or <@U5>"),
        ],
        "general/2024-03-02.json": [said("U2", 90_000, thread_ts=thread), said("U2", 90_001, thread_ts="1.5")],
        "D1/2024-03-01.json": [said("U4", 5)],
    }
    for name, content in files.items():
        (path := tmp_path / "export" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(content))
    return tmp_path / "export"


def test_a_slack_export_links_threads_mentions_and_direct_messages(slack):
    packed = shutil.make_archive(slack, "zip", slack.parent, "export")
    assert edges(slack) == edges(packed) == {("bo", "ann"): 1, ("cy", "bo"): 1, ("di", "cy"): 1}
    assert nl.describe(slack).summary["read"]["automatic_messages_left_out"] == 2
    assert nl.predict(slack, {"U1": "red", "di@x.org": "blue"}, method="vote").to_dict() == {"bo": "red", "cy": "blue"}
    assert edges(slack, aliases={"U3": "ann"}) == {("bo", "ann"): 1, ("ann", "bo"): 1, ("di", "ann"): 1}


@pytest.mark.parametrize("content", ['[{"user": "U1", "ts"', '[{"user": "U1"}]', '{"a": 1}'])
def test_a_damaged_slack_file_is_named(slack, content):
    (slack / "general/2024-03-01.json").write_text(content)
    with pytest.raises(nl.InputError, match=r"general/2024-03-01\.json is not as Slack exports it"):
        nl.load(slack)
