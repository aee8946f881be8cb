from email.utils import formataddr

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodelabel.io.addresses import parse_addresses


def addresses(header):
    return [address for address, _ in parse_addresses(header)]


@pytest.mark.parametrize(
    "header",
    [
        *("J@X.org", "Doe, John <j@x.org>", '"Doe, John" <j@x.org>', "j@x.org <j@x.org>", "j at x.org", "'j@x.org'"),
        *("j at x.org (Doe, John)", "John <j at x.org>", "k@y.org <j@x.org>", "\"'k@y.org'\" <j@x.org>", '"j@x.org"'),
        *("John Doe j@x.org", "Doe, John (Sales, EU) <j@x.org>", "Doe, Jr., John <j@x.org>", "<@relay.tld:j@x.org>"),
        *("Team: j@x.org;", ", j@x.org, ,", "John [mailto:j@x.org]", "<j(his)@x.org(host)>", "j@x  . org", "<j@x.org"),
        *("John :-( <j@x.org>", "John at work.org <j@x.org>", "<j@x.org> (k@y.org)", '"John <j@x.org>', "j@x.org <>"),
        *("undisclosed-recipients:;, j@x.org", "=?utf-8?q?D=2C_J?= <j@x.org>", "<mailto:j@x.org>"),
    ],
)
def test_one_address(header):
    assert addresses(header) == ["j@x.org"]


@pytest.mark.parametrize(
    "header",
    [
        *(
            "a@x.org,b@y.org",
            "a@x.org; b@y.org;",
            "a@x.org b@y.org",
            "A <a@x.org> B <b@y.org>",
            "a at x.org, b at y.org",
        ),
        *("Ash, A <a@x.org>, Bell, B <b@y.org>", "Ash, A <a@x.org>; Bell, B <b@y.org>", "G: a@x.org; H: B <b@y.org>;"),
        *('"A; \\"x\\", y" <a@x.org>, b@y.org (c@z.org)', "A (x <a@x.org>, b@y.org", "A :) <a@x.org>, B <b@y.org>"),
    ],
)
def test_two_addresses(header):
    assert addresses(header) == ["a@x.org", "b@y.org"]


@pytest.mark.parametrize("header", ["", "undisclosed recipients: ;", "<Undisclosed-Recipient:;>", "(nobody)", "<>"])
def test_nobody(header):
    assert addresses(header) == []


def test_people_without_an_address_are_kept():
    assert addresses("root, a@x.org") == ["root", "a@x.org"]
    assert addresses("Doe, John; Roe, Jane") == ["Doe, John", "Roe, Jane"]
    assert addresses("Doe, J </O=FIRM/CN=JDOE>, o'neil@x.org") == ["/o=firm/cn=jdoe", "o'neil@x.org"]


@given(st.lists(st.tuples(st.text(' ,;:"()<>@\\.ab', max_size=8), st.sampled_from(["a@x.org", "b.c@y.org"]))))
def test_any_well_formed_list(people):
    assert addresses(", ".join(map(formataddr, people))) == [address for _, address in people]


def test_real_from_lines(shared):
    lines = (shared / "mail/awkward/bigbang__from-header-variations.txt").read_text().split("\n")
    for line in filter(None, lines):
        (address,) = addresses(line)
        assert address in line.lower().replace(" at ", "@")
        assert "@" in address
