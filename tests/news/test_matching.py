import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from benchmarks.news_accuracy import matching
from nodelabel.news.matching import match_names
from nodelabel.news.merging import candidate_pairs
from nodelabel.news.names import blocks, parse_name
from nodelabel.news.phrases import find_phrases, word_spans

FRIEND = "Zora Quill"


def match(*articles, aliases=None):
    return match_names([[parse_name(text) for text in article] for article in articles], aliases or {})


def is_merged(common, rare, **options):
    people = match(*[[common, FRIEND]] * 4, [rare, FRIEND], **options)
    return people[0][0] == people[-1][0]


@pytest.mark.parametrize(
    ("common", "rare"),
    [
        ("Barack Obama", "President Barack Obama"),
        ("Barack Obama", "BARACK OBAMA"),
        ("Barack Obama", "Barack Hussein Obama"),
        ("Barack Obama", "B. Obama"),
        ("Barack Obama", "Barak Obama"),
        ("Barack Obama", "Mr Obama"),
        ("Mitt Romney", "Willard Mitt Romney"),
        ("Bill Clinton", "William J. Clinton"),
        ("Angela Merkel", "Angela Merkle"),
        ("J.K. Rowling", "JK Rowling"),
        ("Kim Jong Un", "Kim Jong-un"),
        ("José Mourinho", "Jose Mourinho"),
        ("Louis van Gaal", "Van Gaal"),
    ],
)
def test_one_person(common, rare):
    assert is_merged(common, rare)


@pytest.mark.parametrize(
    ("common", "rare"),
    [
        ("Bill Clinton", "Hillary Clinton"),
        ("Donald Trump", "Donald Trump Jr."),
        ("George W. Bush", "George H.W. Bush"),
        ("Henry McMaster", "H.R. McMaster"),
        ("Ed Miliband", "David Miliband"),
        ("Mario Rossi", "Maria Rossi"),
        ("Daniel Ortega", "Daniela Ortega"),
        ("Harry Kane", "Larry Kane"),
        ("Kim Jong Un", "Kim Jong Il"),
        ("Chris Murphy", "Chris Murray"),
        ("Tony Blair", "Tony"),
    ],
)
def test_two_people(common, rare):
    assert not is_merged(common, rare)


def test_alike_names_in_different_company_stay_apart():
    people = match(*[["John Smith", FRIEND]] * 4, ["John A. Smith", "Ola Berg"], ["Smith", "Ida Lund"])
    assert [article[0] for article in people[3:]] == ["John Smith", "John A. Smith", None]


def test_a_neighbour_of_everybody_is_no_evidence():
    people = match(*[["John Smith", FRIEND]] * 200, ["John A. Smith", FRIEND])
    assert people[0][0] != people[-1][0]


def test_a_short_surname_that_recurs_is_no_slip():
    assert match(*[["James Comey", FRIEND]] * 9, *[["James Comer", FRIEND]] * 2)[-1][0] == "James Comer"


def test_a_name_that_fits_two_people_joins_neither():
    people = match(*([name, FRIEND] for name in ("George W. Bush", "George H.W. Bush", "George Bush", "Bush")))
    assert [article[0] for article in people] == ["George W. Bush", "George H.W. Bush", "George Bush", None]


def test_a_surname_goes_to_the_full_name_in_its_article():
    people = match(*[["Gordon Brown", "Mr Brown", FRIEND]] * 9, ["Mr Brown", "James Brown", FRIEND])
    assert people[-1][0] == "James Brown"


def test_titles_tell_relatives_apart():
    usual = [["Tony Blair", "Mr Blair", FRIEND]] * 9 + [["Donald Trump", "President Trump", FRIEND]] * 9
    people = match(
        *usual,
        ["Mrs Blair", FRIEND],
        ["Tony Blair", "Cherie Blair", "Mrs Blair"],
        ["President Trump", "Ivanka Trump", FRIEND],
    )
    assert (people[-3][0], people[-2][2], people[-1][0]) == (None, "Cherie Blair", "Donald Trump")


def test_a_person_with_one_name_is_kept():
    assert match(["Madonna", FRIEND], ["Pope Francis", "Francis"]) == [["Madonna", FRIEND], ["Pope Francis"] * 2]


def test_aliases_merge_split_rename_and_drop():
    assert is_merged("Meghan Markle", "Meghan Sussex", aliases={"Meghan Sussex": "Meghan Markle"})
    assert not is_merged("Angela Merkel", "Angela Merkle", aliases={"Angela Merkle": "Angela Merkle"})
    assert not is_merged("Angela Merkel", "Angela Merkle", aliases={"Angela Merkel": "Angela Merkel"})
    aliases = {"Harry Potter": "-", "Kanye West": "Ye", "Lula": "Lula da Silva", "Joe Biden": "Joe Biden (US)"}
    names = ["Harry Potter", "Potter", "Kanye West", "West", "Lula", "Joe Biden", "Joseph Biden"]
    assert match(names, aliases=aliases) == [[None, None, "Ye", "Ye", "Lula da Silva", *["Joe Biden (US)"] * 2]]


NAMES = [f"{a} {b}" for a in ("Jon", "John", "J.", "Jill", "John A.") for b in ("Smith", "Smyth", "Jones")]
ARTICLES = st.lists(st.lists(st.sampled_from([*NAMES, "Smith", "Mr Jones", "Jill"]), max_size=4), max_size=12)


@given(ARTICLES)
def test_the_order_of_articles_does_not_matter(articles):
    assert match(*articles[::-1])[::-1] == match(*articles)


@given(
    st.lists(
        st.lists(st.booleans(), min_size=len(NAMES), max_size=len(NAMES)), min_size=len(NAMES), max_size=len(NAMES)
    )
)
def test_candidates_are_the_pairs_that_share_a_block_and_a_neighbour(rows):
    names, met = list(map(parse_name, NAMES)), np.array(rows)
    assert set(candidate_pairs(names, sparse.csr_array(met))) == {
        (a, b)
        for b in range(len(names))
        for a in range(b)
        if (met[a] & met[b]).any() and set(blocks(names[a].words)) & set(blocks(names[b].words))
    }


def test_precision_on_linked_news(shared):
    precision, recall = matching(shared / "news" / "match_news")
    assert precision >= 0.97
    assert recall >= 0.75


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("said Sen. Tim Scott to Dr. Fauci", ["Tim Scott", "Dr. Fauci"]),
        ("by Martin Luther King, Jr. and Stephen King", ["Martin Luther King, Jr.", "Stephen King"]),
        ("with Shaquille O'Neal's and Nouri al-Maliki’s help", ["Shaquille O'Neal", "Nouri al-Maliki"]),
        ("as Joe Biden Joseph Robinette Biden MORE said", ["Joe Biden", "Joseph Robinette Biden", "MORE"]),
        ("as Joe Biden Joe Biden met Sirhan Sirhan", ["Joe Biden", "Joe Biden", "Sirhan Sirhan"]),
        ("met Émile Zola, Mitch McConnell and Ban Ki-moon", ["Émile Zola", "Mitch McConnell", "Ban Ki-moon"]),
        ("saw John F. Kennedy. Then Ann SmithSport news", ["John F. Kennedy", "Ann Smith", "Sport"]),
    ],
)
def test_phrases(text, phrases):
    assert [phrase.text for phrase in find_phrases(text)] == phrases


@given(st.lists(st.sampled_from([*"AbÉ.,-'()\n   ", "Mr", "Lee", "van", "Jr", "The"]), max_size=25))
def test_a_phrase_is_where_it_says_and_has_words(pieces):
    text = "".join(pieces)
    for phrase in find_phrases(text):
        assert text.startswith(phrase.text, phrase.start)
        assert word_spans(phrase.text)
