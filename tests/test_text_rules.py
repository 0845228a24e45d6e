import pytest
from hypothesis import given
from hypothesis import strategies as st

from fano_git.core import atomicity, sentences
from fano_git.core.errors import FanoError
from fano_git.core.hedges import hedge_in
from fano_git.core.secrets import redact
from fano_git.core.text import gist
from fano_git.core.times import parse_time
from fano_git.core.wording import disagreement, wording


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("Dr. Fano, e.g. in Thm. 3, showed that 3.14 is less than pi.", 1),
        ("The sum $a_1. A_2. B$ vanishes. So does \\(x. Y\\).", 2),
        ("Call `os.path. Join()` first. Then stop.", 2),
        ("See [Vol. II. Notes](https://example.org/a.b). It is short.", 2),
        ("There are 7! = 5040 orders, and n! grows fast.", 1),
        ("The group acts on a set X. The orbits are disjoint.", 2),
        ("It costs $5. The other costs $10.", 2),
        ("水は沸く。氷は溶ける。雪は降る。", 3),
        ('A stray " mark. ' + "The set is open. " * 20 + 'Another " mark.', 22),
        ("C' is open. A' is closed. **Both** hold.", 3),
    ],
)
def test_sentences_are_counted_around_what_looks_like_an_end(text, number):
    assert len(sentences.split(text)) == number


@given(st.text("aA1 .!?\n$`*\"'()[]。…é", max_size=60), st.booleans())
def test_splitting_loses_only_white_space(text, inside_quotes):
    pieces = [text[start:end] for start, end in sentences.spans(text, inside_quotes=inside_quotes)]
    assert "".join("".join(pieces).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("One holds. Two holds. Three holds. Four holds.", "4 sentences"),
        ('"One holds. Two holds. Three holds. Four holds."', "4 sentences"),
        ("一。二。三。四。", "4 sentences"),
        ("These hold:\n- one\n- two", "a list"),
        ("One holds.\n\nTwo holds.", "several paragraphs"),
        ("word " * 200, "characters"),
    ],
)
def test_more_than_one_claim_is_not_atomic(text, fault):
    assert fault in atomicity.fault(text)


@pytest.mark.parametrize(
    "text", ["One holds. Two\nholds. Three holds.", "Always\n\n$$\na\n- b\n- c\n$$\n\nholds."]
)
def test_wrapped_lines_and_displayed_formulas_are_atomic(text):
    assert atomicity.fault(text) is None


@pytest.mark.parametrize(
    "text",
    [
        "It might be prime.",
        "Perhaps so.",
        "The drug may help.",
        "This suggests a link.",
        "It appears to hold.",
    ],
)
def test_hedges_are_found(text):
    assert hedge_in(text)


@pytest.mark.parametrize(
    "text",
    [
        "For any x we can find y.",
        "It opened in May 2020.",
        "If n is even then n + 1 is odd.",
        "We may assume that the graph is connected.",
        "Smokers are twice as likely to cough.",
        "The sequence tends to zero.",
        "The flag `--maybe` is ignored.",
    ],
)
def test_exact_statements_are_not_hedges(text):
    assert hedge_in(text) is None


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("It has 7 points.", "It has 8 points."),
        ("x < y", "x > y"),
        ("The root is -1.", "The root is 1."),
        ("It is 2⁴.", "It is 24."),
        ("There are n! orders.", "There are n orders."),
        ("It weighs 1.5 kg.", "It weighs 15 kg."),
        ("A contains B.", "B contains A."),
    ],
)
def test_a_small_difference_of_meaning_is_not_a_repeat(one, other):
    assert gist(one) != gist(other)


def test_case_articles_and_emphasis_do_not_make_a_claim_new():
    assert gist("The **Fano plane** is self‐dual.") == gist("fano  Plane is self-dual")


@pytest.mark.parametrize(
    ("one", "other", "reason"),
    [
        ("The plane is self-dual", "The plane isn't self-dual", "a negation"),
        ("It has seven points", "It has 8 points", "a number"),
        ("The set is stable", "The set is unstable", "an opposite word"),
        ("Heat increases pressure", "Heat decreases pressure", "an opposite word"),
        ("Stress causes insomnia", "Insomnia causes stress", "which thing is which"),
        ("It has seven points", "It has 7 points", None),
        ("Stress causes insomnia", "Insomnia is caused by stress", None),
    ],
)
def test_disagreement(one, other, reason):
    assert disagreement(wording(one), wording(other)) == reason


@pytest.mark.parametrize(
    "secret",
    [
        "sk-proj-" + "aB3" * 12,
        "ghp_" + "a1" * 18,
        "AKIA" + "AB12" * 4,
        "-----BEGIN RSA PRIVATE" + " KEY-----\n" + "QUJD" * 16 + "\n-----END RSA PRIVATE KEY-----",
        "-----BEGIN PRIVATE" + " KEY-----\n" + "QUJD" * 16,
        "eyJ" + "a" * 12 + ".eyJ" + "b" * 12 + "." + "c" * 12,
    ],
)
def test_secrets_are_redacted(secret):
    assert redact(f"Use {secret}, then go.") == "Use [REDACTED], then go."


def test_labelled_secrets_keep_their_label():
    text = f"API_KEY={'a1' * 12} postgres://app:{'hunter' + '22'}@db/main"
    assert redact(text) == "API_KEY=[REDACTED] postgres://app:[REDACTED]@db/main"


def test_talk_about_secrets_is_left_alone():
    text = "A task-based-Learning-in-2024-schools token = tokenizer_v2_model.encode(x); password: required"
    assert redact(text) == text


@pytest.mark.parametrize(
    "spelling", ["2026-03-23", "23/03/2026", "3/23/2026", "March 23, 2026", 1774224000000]
)
def test_date_spellings_agree(spelling):
    assert parse_time(spelling) == "2026-03-23T00:00:00Z"


def test_an_ambiguous_date_is_not_guessed():
    with pytest.raises(FanoError, match="day or its month"):
        parse_time("01/02/2026")


@pytest.mark.parametrize(
    "line",
    [
        "**API key:** {}9f8e7d6c5b4a3928",
        'SECRET_KEY = "dj-a#b$c(d){}9f8e7d6c"',
        "DB_PASS={}",
        "password: correct{}staple",
        "curl -u bob:{}77 localhost",
        "<password>{}77</password>",
        "postgres://u:p@{}@db/main",
    ],
)
def test_secrets_after_a_label_are_redacted(line):
    assert "horse" not in redact(line.format("horsebattery"))
