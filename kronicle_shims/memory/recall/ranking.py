"""Which blocks a recall shows, and in what order: the hits, and then weaker matches in the room that is left."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from kronicle_shims.ledger import events, proof
from kronicle_shims.ledger.events import Head
from kronicle_shims.ledger.proof import Proven, Unproven
from kronicle_shims.memory.facts import rivals
from kronicle_shims.memory.recall import already_read, fusion, search, semantic, words
from kronicle_shims.memory.recall.already_read import Familiar
from kronicle_shims.memory.recall.search import Candidate, Found, Search
from kronicle_shims.memory.session import Session
from kronicle_shims.store.base import Store

_READ_WEIGHT = 0.4  # What a hit's score counts for, once the actor has read it.
_TRIES = 3


@dataclass
class Ranked:
    seen: Familiar
    match: Candidate
    rivals: list[Proven] = field(default_factory=list)


@dataclass
class Sifted:
    """Matches, checked against the chain. `overtaken` says that one was replaced since the search."""

    heads: dict[Store, Head] = field(default_factory=dict)
    ranked: list[Ranked] = field(default_factory=list)
    withheld: list[Unproven] = field(default_factory=list)
    overtaken: bool = False


@dataclass
class Ranking:
    found: Found
    hits: Sifted
    related: Sifted
    channels: list[str]


def rank(session: Session, wanted: Search, warnings: list[str]) -> Ranking:
    for _ in range(_TRIES):
        found = search.find(session.workspace, wanted)
        hits = _hits(session, wanted, found.matches)
        if not hits.overtaken:
            break
    room = max(0, wanted.top_k - len(hits.ranked))
    order = [*(each.match for each in hits.ranked), *found.weaker]
    more = wanted.limit if room and not wanted.about else 0
    known = [*order, *found.grouped]
    nearness = (
        semantic.measure(session.workspace, wanted, known, more, warnings) if wanted.query.terms else None
    )
    order = fusion.fuse(order, [*found.grouped, *nearness.neighbours], nearness) if nearness else known
    taken = {match.block_id for match in found.matches}
    related = Sifted(hits.heads)
    if room:
        _check(session, wanted, [match for match in order if match.block_id not in taken][:room], related)
    places = {match.block_id: place for place, match in enumerate(order)}
    for sifted in (hits, related):
        sifted.ranked.sort(key=lambda each: places[each.match.block_id])
    _name_rivals(wanted, [*hits.ranked, *related.ranked])
    for sifted in (hits, related):
        sifted.ranked = _newer_first(sifted.ranked, wanted)[: wanted.top_k]
    return Ranking(found, hits, related, ["words", "semantic", "recency"] if nearness else ["words"])


def _hits(session: Session, wanted: Search, matches: list[Candidate]) -> Sifted:
    sifted, top_k = Sifted(), wanted.top_k
    _check(session, wanted, matches[:top_k], sifted)
    # The second half is there only to stand in for hits that are withheld, or have been read.
    if matches[top_k:] and sum(not each.seen.read for each in sifted.ranked) < top_k:
        _check(session, wanted, matches[top_k:], sifted)
    sifted.ranked.sort(key=_by_words)
    return sifted


def _by_words(each: Ranked) -> tuple[bool, float]:
    return not each.seen.proven.is_live, each.match.score * (_READ_WEIGHT if each.seen.read else 1)


def _check(session: Session, wanted: Search, matches: list[Candidate], sifted: Sifted) -> None:
    for store in wanted.stores:
        here = {match.block_id: match for match in matches if match.store is store}
        with store.reading():
            sifted.heads[store] = events.head(store)
            checked = proof.prove(store, list(here))
            every = [checked.get(each) or Unproven(each, None, proof.ROW_DIFFERS) for each in here]
            proven = [each for each in every if isinstance(each, Proven)]
            current = [each for each in proven if each.is_live or wanted.include_ended]
            known = already_read.look_up(store, session.actor, current)
        sifted.withheld += [each for each in every if isinstance(each, Unproven)]
        sifted.overtaken |= len(current) < len(proven)
        sifted.ranked += [Ranked(seen, here[seen.proven.row.block_id]) for seen in known]


def _name_rivals(wanted: Search, ranked: Sequence[Ranked]) -> None:
    found = rivals.find(wanted.scope, [each.seen.proven for each in ranked])
    for each in ranked:
        each.rivals = found.get(each.match.block_id, [])


def _newer_first(ranked: Sequence[Ranked], wanted: Search) -> list[Ranked]:
    """A fact lets its newer rivals pass, unless the query has a word that it has and they lack."""
    asked, by_id = words.stems(wanted.text), {each.match.block_id: each for each in ranked}
    order: dict[str, Ranked] = {}
    for each in ranked:
        row = each.seen.proven.row
        for rival in (rival.row for rival in each.rivals if rival.row.block_id in by_id):
            if rival.seq > row.seq and asked & words.stems(row.content) <= words.stems(rival.content):
                order.setdefault(rival.block_id, by_id[rival.block_id])
        order.setdefault(row.block_id, each)
    return list(order.values())
