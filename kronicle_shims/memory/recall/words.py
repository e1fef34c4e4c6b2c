"""From any text to the terms of a search, and how many of them make a match. No I/O."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

MOST_TERMS = 32
_STOP_WORDS = frozenset(
    """a about after again all also am an and any anybody anyone anything are aren as at be because been before
    being both but by can could currently d did didn do does doesn doing don each either for from get gets got had
    has have having he her here hers him his how i if in into is isn it its just know ll m many may me might mine
    more most much must my need needs no nor not now of on once only or other our ours please re really s same
    shall she should so some something such t tell than that the their theirs them then there these they this
    those to too us use used uses using ve very want was wasn we were what when where whether which while who whom
    whose why will with would you your yours""".split()  # noqa: SIM905
)
# These say what is asked about a subject, and are no subject: "which Python version?", "how long are logs kept?"
_ASPECTS = frozenset(
    """address amount answer available big called charge come config configuration configured correct count current
    date day decide decided decision default exactly far find frequency frequently go going good handle happen
    help host hosted hour info information keep kept kind large last latest listen live located location long look
    main maintain maintainer make mean minute name named new next normally number often old owned owner own place
    point policy port prefer preference preferred procedure process put read region remember remind responsible
    retained retention right rule run running say schedule see set setting size status step still store stored
    supposed take thing time today type url usual usually value version way week work write""".split()  # noqa: SIM905
)
_CALENDAR = re.compile(
    r"(mon|tues|wednes|thurs|fri|satur|sun)days?|january|february|march|april|june|july|august"
    r"|(septem|octo|novem|decem)ber"
)
_IN_CHARGE = frozenset(("owns", "maintains", "manages", "leads", "approves"))
_SUBJECT = 100  # More than any number of aspects, which weigh 1.
# These scripts have no blanks between words, so each character is indexed as one.
_UNSPACED = re.compile("([\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff])")
_ENDING = re.compile(r"(?<=...)(?:(?<=([a-z]))\1)?(?:ing|e[ds]?|ies|ys?|s)?$")
_START = 5
_JOINERS = "-_./"
_JOINER = re.compile(f"[{re.escape(_JOINERS)}]")
_TERM = re.compile(r"[^\s\-_./]+(?:[\-_./][^\s\-_./]+)*")


@dataclass
class Query:
    """A term is a word, or words that were written as one (`db-2`) and must stay together.

    A match needs terms that weigh `needed` together. Outside facts, one of the `telling` terms is enough too.
    """

    weights: dict[str, int]
    telling: list[str]
    needed: int

    @property
    def terms(self) -> list[str]:
        return list(self.weights)


@dataclass(frozen=True)
class Outline:
    """Of a statement: what it starts with, and its words apart from numbers and dates, which are its values."""

    subject: str
    topics: frozenset[str]


def parse(text: str) -> Query:
    written = _terms(text)
    terms = list(dict.fromkeys(term for term in written if term not in _STOP_WORDS))[:MOST_TERMS]
    if not terms:
        return Query({" ".join(written[:MOST_TERMS]): 1} if written else {}, [], 1)
    is_keywords = "?" not in text and _STOP_WORDS.isdisjoint(written)
    subjects = _subjects(terms)
    weights = {term: _SUBJECT if term in subjects else 1 for term in terms}
    needed = _SUBJECT * (1 if len(subjects) <= 4 else 2) + (len(subjects) > 1)
    return Query(weights, terms if is_keywords else _telling(terms, written), needed)


def significant(text: str) -> set[str]:
    return set(_terms(text)) - _STOP_WORDS


def topics(text: str) -> set[str]:
    """The words that say what a text is about, cut short so that their endings do not matter."""
    return {term[:6].removesuffix("s") for term in significant(text)}


@lru_cache(maxsize=20_000)
def outline(text: str) -> Outline:
    terms = [term for term in _terms(spaced(text)) if term not in _STOP_WORDS] or [text.lower()]
    # "Dana owns billing" is about billing, as "Billing is owned by Dana" is.
    start = next((at for at, term in enumerate(terms[:-1], 1) if at > 1 and term in _IN_CHARGE), 0)
    subject = _stem(_subjects(terms[start:])[0])
    plain = (term for term in terms if term.isalpha() and not _CALENDAR.fullmatch(term))
    return Outline(subject, frozenset([subject, *map(_stem, plain)]))


def stems(text: str) -> set[str]:
    return set(map(_stem, significant(text)))


def spaced(text: str) -> str:
    """As the index and its queries both hold it."""
    return text if text.isascii() else _UNSPACED.sub(r" \1 ", unicodedata.normalize("NFKC", text))


def phrase(term: str) -> str:
    """In FTS5's syntax. A term holds no quote."""
    return f'"{spaced(term)}"'


def any_of(text: str) -> str:
    """In FTS5's syntax: a term, a part of a joined one, or a word that begins as one does ("prod", "production")."""
    terms = parse(text).terms
    parts = {part for term in terms for part in _JOINER.split(term) if len(part) > 2} - _STOP_WORDS
    plain = sorted(part for part in parts if len(part) >= 4 and part.isascii() and part.isalpha())
    whole = map(phrase, dict.fromkeys([*terms, *sorted(parts), *_respaced(text, plain)]))
    return " OR ".join([*whole, *dict.fromkeys(f"{phrase(word[:_START])}*" for word in plain)])


def _respaced(text: str, plain: list[str]) -> list[str]:
    """Compounds as others may write them: "set up" as "setup", and "rollback" as "roll back"."""
    written = [part for term in _terms(text)[:MOST_TERMS] for part in _JOINER.split(term)]
    joined = [one + two for one, two in pairwise(written) if not {one, two} <= _STOP_WORDS]
    cut = [f"{word[:at]} {word[at:]}" for word in plain[:MOST_TERMS] for at in range(3, len(word[:12]) - 1)]
    return [*(word for word in joined if word not in _STOP_WORDS), *cut]


def _terms(text: str) -> list[str]:
    plain = "".join(
        character if character in _JOINERS or unicodedata.category(character)[0] in "LNM" else " "
        for character in unicodedata.normalize("NFKC", text).lower()
    )
    return [term for term in _TERM.findall(plain) if any(map(str.isalnum, term))]


def _subjects(terms: list[str]) -> list[str]:
    return [term for term in terms if _ASPECTS.isdisjoint(_singulars(term))] or terms


def _stem(term: str) -> str:
    """A beginning of the term, and the same one for "ship", "ships" and "shipping"."""
    return _ENDING.sub("", term) if term.isalpha() else term


def _singulars(term: str) -> tuple[str, ...]:
    return term, term.removesuffix("s"), term.removesuffix("es")


def _telling(terms: list[str], written: list[str]) -> list[str]:
    """One of two terms is half of the question, unless it only qualifies the other: "the primary colour"."""
    if len(terms) != 2:
        return []
    return terms[1:] if written[written.index(terms[0]) + 1] == terms[1] else terms
