import gzip
import json
import mailbox
import os
import shutil
import tarfile
import time
from email import message_from_bytes
from email.utils import getaddresses

import pytest

import nodelabel as nl
from nodelabel.io.mail import is_mail, reader, sources
from nodelabel.io.mail.headers import read_header

MONDAY = "Mon, 3 Dec 2001 10:00:00 -0600"


def message(sender="a@x.org", to="b@x.org", date=MONDAY, subject="Hi", more="", body="Text\n"):
    return f"From: {sender}\n" + f"To: {to}\n" * bool(to) + f"Date: {date}\nSubject: {subject}\n{more}\n{body}"


def mbox(messages):
    return "".join(f"From MAILER-DAEMON Mon Dec  3 10:00:00 2001\n{text}\n" for text in messages)


def edges(path, **options):
    return {(row["source"], row["target"]): row["weight"] for row in nl.network(path, **options).table.to_pylist()}


def features(path):
    return {row["node"]: row for row in nl.features(path).table.to_pylist()}


BODY = "From here on, quoting:\nFrom: ghost@x.org\nTo: ghoul@x.org\n\nFrom ghost@x.org\n\nbye\n"
MESSAGES = [message(f"s{n % 3}@x.org", f"R{n % 4}@x.org", subject=n, body=BODY) for n in range(24)]
EDGES = {(f"s{sender}@x.org", f"r{recipient}@x.org"): 2 for sender in range(3) for recipient in range(4)}


@pytest.mark.parametrize("form", ["mbox", "crlf", "gzip", "maildir", "tree", "zip", "gztar"])
def test_every_container_gives_the_same_network(form, tmp_path, file):
    path, text = tmp_path / "mail", mbox(MESSAGES)
    if form in ("mbox", "crlf", "gzip"):
        content = {"mbox": text, "crlf": "\ufeff" + text.replace("\n", "\r\n"), "gzip": gzip.compress(text.encode())}
        path = file("archive", content[form])
    elif form == "maildir":
        box = mailbox.Maildir(path)
        for text in MESSAGES:
            box.add(text)
        (path / "tmp" / "partial").write_text(message())
    else:
        for number, text in enumerate(MESSAGES):
            (path / str(number % 2)).mkdir(parents=True, exist_ok=True)
            (path / str(number % 2) / f"{number}.").write_text(text)
        (path / "notes.txt").write_text("Not mail")
        path = path if form == "tree" else shutil.make_archive(path, form, path)
    assert edges(path) == EDGES


@pytest.mark.parametrize("size", [97, 150, 1000])
def test_an_mbox_may_be_cut_anywhere(size, file, monkeypatch):
    monkeypatch.setattr(sources, "BATCH_BYTES", size)
    monkeypatch.setattr(sources, "CHUNK_BYTES", 61)
    batches = sources.plan_batches(file("big.mbox", "\n" + mbox(MESSAGES)))
    found = [message.subject for batch in batches for message in sources.read_batch(batch, "").messages]
    assert len(batches) > 2
    assert found == [str(number) for number in range(24)]


def test_worker_processes_give_the_same_result(file, monkeypatch):
    monkeypatch.setenv("NODELABEL_THREADS", "2")
    monkeypatch.setattr(sources, "BATCH_BYTES", 300)
    path = file("big.mbox", mbox(MESSAGES))
    assert len(sources.plan_batches(path)) >= reader.FEWEST_BATCHES_TO_SHARE
    assert edges(path) == EDGES


def test_an_mbox_of_headers_without_empty_lines(file):
    text = mbox(message(subject=number, body="") for number in range(3))
    assert edges(file("m.mbox", text.replace("\n\n\n", "\n"))) == {("a@x.org", "b@x.org"): 3}


def test_a_table_is_not_mail(file):
    assert not is_mail(file("log.txt", "From To Time\na b 2001-01-01T10:00\n"))
    assert not is_mail(file("log.csv", "From:,To:,Date:\na,b,2001-01-01T10:00\n"))
    assert is_mail(file("1.", message()))


def test_several_to_headers_and_an_address_in_both_cc_and_bcc(file):
    more = "To: Doe, John <j@x.org>,\n\tk at x.org\nbroken line\nCc: c@x.org\nBCC: C@x.org\n"
    path = file("one.eml", message(more=more))
    assert edges(path) == {("a@x.org", f"{name}@x.org"): 1 for name in "bcjk"}
    found = features(path)
    assert (found["a@x.org"]["AvgRecip"], found["c@x.org"]["CcIn"], found["j@x.org"]["CcIn"]) == (4, 100, 0)


@pytest.mark.parametrize(
    ("second", "count"),
    [
        (message(more="Message-ID: <1@x>\n"), 1),
        (message(more="Message-ID: <2@x>\n", date="Mon, 3 Dec 2001 16:00:00 +0000"), 1),
        (message(), 1),
        (message(more="Message-ID: <1@x>\n", subject="[list] Hi"), 1),
        (message(more="Message-ID: <2@x>\n", subject="Other"), 2),
        (message(more="Message-ID: <1@x>\n", subject="Other", date="4 Dec 2001 10:00 -0600"), 2),
    ],
)
def test_copies_count_once(second, count, file):
    assert edges(file("m.mbox", mbox([message(more="Message-ID: <1@x>\n"), second]))) == {("a@x.org", "b@x.org"): count}


def test_bad_dates_keep_their_edges_and_leave_time_features(file):
    dates = [MONDAY, "4 Dec 2001 10:00 -0600", "5 Dec 2001 10:00 -0600", "Sat, 1 Jan 100 10:00 +0000"]
    dates += ["Mon, 31 Dec 1979 16:00:00 -0800", "soon", ""]
    path = file("m.mbox", mbox(message(date=date) for date in dates))
    assert edges(path) == {("a@x.org", "b@x.org"): 7}
    sender = features(path)["a@x.org"]
    assert (sender["OutVolume"], sender["Lifespan"], sender["DaysOut"], sender["WeekdayOut"]) == (7, 2, 3, 100)
    assert nl.features(path).summary["read"]["rows_without_usable_date"] == 4


@pytest.mark.parametrize("machine_zone", ["UTC", "Pacific/Auckland"])
def test_weekday_and_hour_are_the_senders(machine_zone, file):
    late = [message(date="Fri, 7 Dec 2001 23:30:00 -0800"), message("c@x.org", date="Sat, 8 Dec 2001 07:30:00 -0000")]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", machine_zone)
        time.tzset()
        found = features(file("m.mbox", mbox(late)))
    time.tzset()
    assert [(found[n]["WeekdayOut"], found[n]["HourOut"]) for n in ("a@x.org", "c@x.org")] == [(100, 23.5), (0, 7.5)]
    assert found["b@x.org"]["Lifespan"] == 0


def test_a_circular_does_not_outvote_correspondence(file):
    crowd = [f"p{number}@y.org" for number in range(5000)]
    letters = [message(subject=number) for number in range(12)]
    path = file("m.mbox", mbox([message(to=",\n ".join(f"P <{name}>" for name in crowd), subject="All"), *letters]))
    assert len(edges(path)) == 5001
    labels = dict.fromkeys(crowd, "public") | {"b@x.org": "staff"}
    assert nl.predict(path, labels, method="vote").to_dict() == {"a@x.org": "staff"}


def test_replies_link_a_list_archive_without_recipients(file):
    asked = message("a at x.org (Ann)", "", more="Message-ID: <1@x>\n")
    path = file("list.txt", mbox([asked, message("b at x.org", "", more="In-Reply-To: <1@x>; from Ann\n")]))
    assert edges(path) == {("b@x.org", "a@x.org"): 1}
    assert features(path)["a@x.org"]["OutVolume"] == 1


def test_aliases_are_suggested_and_merged(file):
    senders = ["=?utf-8?q?Zo=C3=AB_Roe?= <z@x.org>", "Roe, Zoe <zr@home.net>", "john.doe@x.org", "j.doe@x.org"]
    senders += ["info@x.org", "info@y.org", "mary.doe@x.org", "ann+shop@x.org", "ann@x.org"]
    path = file("m.mbox", mbox(map(message, senders)))
    pairs = {(hint.alias, hint.node) for hint in nl.describe(path).alias_suggestions}
    assert pairs == {("z@x.org", "zr@home.net"), ("j.doe@x.org", "john.doe@x.org"), ("ann+shop@x.org", "ann@x.org")}
    assert edges(path, aliases={"ZR@home.net": "z@x.org"})["z@x.org", "b@x.org"] == 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("m.pst", b"!BDN", "Export it as mbox"),
        ("m.mbox", b"", "holds no mail"),
        ("m.zip", b"PK\x03\x04 cut", "damaged"),
        ("m.mbox.gz", gzip.compress(mbox(MESSAGES).encode())[:-20], "damaged"),
    ],
    ids=["outlook", "empty", "zip", "gzip"],
)
def test_unreadable_mail_is_refused(name, content, cause, file, cli):
    run = cli("features", file(name, content))
    assert (run.status, run.out) == (2, "")
    assert cause in run.err


def test_an_endless_header_is_refused(file, monkeypatch):
    monkeypatch.setattr(sources, "LONGEST_HEADER", 100_000)
    for path in (file("m.mbox", mbox([message(more="X: y\n" * 10**6)])), file("m.eml", message(more="X: y\n" * 10**6))):
        with pytest.raises(nl.InputError, match="header past the limit"):
            nl.load(path)


def test_real_headers_agree_with_the_standard_library(shared):
    with tarfile.open(shared / "mail/enron_sample/maildir.tar.gz") as archive:
        texts = [archive.extractfile(member).read() for member in archive if member.isfile()]
    for text in texts:
        ours, theirs = read_header(text.replace(b"\r", b"").partition(b"\n\n")[0], {}), message_from_bytes(text)
        lines = [line for name in ("to", "cc", "bcc") for line in theirs.get_all(name, [])]
        parts = [part for line in lines for part in line.split(",")]
        expected = {address.lower().strip("'") for part in parts for _, address in getaddresses([part])}
        assert {address for address in expected if '"' not in address and "@" in address} <= {*ours.to, *ours.copied}
        assert len(ours.to + ours.copied) <= len(parts)


@pytest.mark.parametrize(
    ("name", "messages", "distinct"),
    [
        ("enron_sample/maildir.tar.gz", 1041, 873),
        ("awkward/bigbang__2001-November.txt", 164, 82),
        ("awkward/bigbang__3GPP_TSG_SA_WG4_EVS.mbox", 50, 49),
        ("awkward/eml", 52, None),
    ],
)
def test_real_mail_is_read(name, messages, distinct, shared, cli):
    read = json.loads(cli("network", os.fspath(shared / "mail" / name), "--json").out)["read"]
    assert (read["messages"], read["messages_without_sender"], read["other_files"]) == (messages, 0, 0)
    assert distinct in (None, messages - read["repeated_messages"])


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_a_table_in_an_archive_is_to_be_unpacked(file, tmp_path, kind):
    file("edges.csv", "source,target\na,b\n")
    with pytest.raises(nl.InputError, match=r"is an archive of .*edges\.csv.*Unpack"):
        nl.load(shutil.make_archive(tmp_path / "packed", kind, tmp_path, "edges.csv"))
