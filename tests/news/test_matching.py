import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from benchmarks.news_accuracy import matching
from nodelabel.news.matching import Overrides, match_names
from nodelabel.news.merging import candidate_pairs
from nodelabel.news.names import blocks, parse_name
from nodelabel.news.phrases import find_phrases, word_spans

FRIEND = "Zora Quill"


COMPANY = [FRIEND, "Yusuf Pike", "Xenia Moss"]


def matched(*articles, aliases=None, parted=()):
    names = [[parse_name(text) for text in article] for article in articles]
    return match_names(names, Overrides(aliases or {}, parted))


def match(*articles, **overrides):
    return matched(*articles, **overrides)[0]


def is_merged(common, rare, company=(FRIEND,), times=8, **options):
    people = match(*[[common, *company]] * times, [rare, *company], **options)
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
        ("Thom Tillis", "Thomas (Thom) Roland Tillis"),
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


@pytest.mark.parametrize("longest", ["Nora Vance Edith Holt", "Nora Edith Vance Holt", "Nora V. E. Holt"])
def test_a_name_with_none_one_and_two_middle_names_is_one_person(longest):
    uses = {"Nora Holt": 30, "Nora Vance Holt": 5, longest: 3}
    people = match(*([name, FRIEND] for name, times in uses.items() for _ in range(times)))
    assert {article[0] for article in people} == {"Nora Holt"}


@pytest.mark.parametrize(
    ("common", "rare", "times"),
    [
        ("Owen Steele", "Owen Steel", 20),
        ("Owen Comey", "Owen Comer", 20),
        ("Owen Petersen", "Owen Peterson", 20),
        ("Owen Marsh", "Owen Thaddeus Marsh", 3),
    ],
)
def test_one_shared_contact_is_too_little_for_some_merges(common, rare, times):
    assert not is_merged(common, rare, times=times)
    assert is_merged(common, rare, COMPANY, times)


def test_a_formal_suffix_is_the_same_man_but_a_son_is_named_beside_his_father():
    usual = [["Joe Marsh", *COMPANY]] * 12
    assert match(*usual, *[["Joseph R. Marsh Jr.", *COMPANY]] * 2)[-1][0] == "Joe Marsh"
    assert match(*usual, *[["Joseph R. Marsh Jr.", "Joe Marsh", *COMPANY]] * 2)[-1][0] == "Joseph R. Marsh Jr."
    assert match(*usual, *[["Joe Marsh Jr.", *COMPANY]] * 2)[-1][0] == "Joe Marsh Jr."


def test_words_that_have_run_into_a_name():
    usual = [["Owen Marsh", "Nora Holt"]] * 12
    people = match(*usual, *[["Owen Marsh", "Nora Holt", "Owen Marsh Senate", "Marsh Holt"]] * 2)
    assert people[-1] == ["Owen Marsh", "Nora Holt", "Owen Marsh", None]
    assert match(*usual, *[["Owen Marsh Carver", "Nora Holt"]] * 2)[-1][0] == "Owen Marsh Carver"


def test_a_stray_spelling_is_no_bridge_between_two_people():
    names = ["Kim Jong Un", "Kim Jong Il", "Kim Jong", *COMPANY]
    people = match(*[["Kim Jong Un", *COMPANY]] * 20, *[["Kim Jong Il", *COMPANY]], *[names] * 4)
    assert people[-1][:2] == names[:2]


def test_the_review_has_merges_and_near_misses_and_a_no_parts_just_that_pair():
    articles = [
        *[["Owen Steele", FRIEND]] * 9,
        *([name, FRIEND] for name in ("O. Steele", "Owen J. Steele", "Owen Steel")),
    ]
    review = {(person, name): (merged, why) for person, name, merged, why in matched(*articles)[1]}
    assert {name: merged for (_, name), (merged, _) in review.items()} == {
        "O. Steele": True,
        "Owen J. Steele": True,
        "Owen Steel": False,
    }
    assert "shares 1 of its 1 contact" in review["Owen Steele", "Owen Steel"][1]
    people = match(*articles, aliases={"O. Steele": "Owen Steele"}, parted=[("Owen J. Steele", "Owen Steele")])
    assert [article[0] for article in people[-3:]] == ["Owen Steele", "Owen J. Steele", "Owen Steel"]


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


@given(ARTICLES)
def test_the_review_as_overrides_changes_nothing(articles):
    people, review = matched(*articles)
    aliases = {name: person for person, name, merged, _ in review if merged}
    parted = [(name, person) for person, name, merged, _ in review if not merged]
    assert match(*articles, aliases=aliases, parted=parted) == people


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
    assert recall >= 0.818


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
