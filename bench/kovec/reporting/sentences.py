"""The verdicts in words, for the terminal and the page alike."""

import re
from collections import Counter, defaultdict

from kovec.analysis.claims import Finding, Judgement
from kovec.analysis.expectations import TIME, Claim
from kovec.analysis.ranking import Ranking, Recommendation
from kovec.analysis.summary import Summary
from kovec.analysis.variants import Variant, inputs_of, show_level
from kovec.corpus.statistics import CorpusStatistics
from kovec.evaluations.metrics import Blank
from kovec.reporting.wording import Wording, figure, mean_rank, ratio, seconds
from kovec.stats.estimates import ALPHA

_LOSSES_NAMED = 8


def corpus_sentence(corpus: CorpusStatistics, say: Wording) -> str:
    return say(
        "corpus_counts",
        documents=corpus.documents,
        sentences=corpus.sentences,
        tokens=corpus.tokens,
        words=corpus.vocabulary_size(),
    )


def loss_sentences(corpus: CorpusStatistics, say: Wording) -> list[str]:
    """What `hangul_only` dropped."""
    if not (losses := corpus.losses):
        return []
    words = ", ".join(word for word, _ in losses.commonest[:_LOSSES_NAMED])
    hint = [say("commonest_losses", words=words)] if words else []
    return [say("losses", share=losses.share), *hint]


def answer_sentences(summary: Summary, say: Wording) -> list[str]:
    """Which setting is the best, how sure that is, and where it beats no floor."""
    ranked = [one for one in summary.rankings if one.places]
    if not ranked:
        return [say("no_answer")]
    best, *others = summary.best_first
    label, places = say.row(best), summary.overall or ranked[0].places
    if not others:
        parts = [say("only_setting", label=label)]
    elif len(ranked) > 1:
        parts = [say("answer_overall", label=label, count=len(ranked))]
    else:
        score = ranked[0].places[0].score
        fields = {"score": figure(score.value), "range": say.interval(score.low, score.high)}
        metric = say.term(ranked[0].metric)
        parts = [say("answer_one", label=label, evalset=ranked[0].title, metric=metric, **fields)]
    standings: Counter[str] = Counter(place.standing for place in places[1:])
    if standings["undecided"]:
        parts.append(say("answer_too_small"))
    elif open_rivals := standings["tied"] + standings["ahead"] + standings["not compared"]:
        rival = next(p.variant for p in places[1:] if p.standing not in ("below", "low coverage"))
        phrase = "answer_one_rival" if open_rivals == 1 else "answer_rivals"
        parts.append(say(phrase, count=open_rivals, total=len(others), label=say.row(rival)))
    elif others:
        parts.append(say("answer_by_coverage" if standings["low coverage"] else "answer_clear"))
    if others and any(p.score.one_seed for one in ranked for p in one.places if p.variant is best):
        parts.append(say("answer_one_seed"))
    for ranking in ranked:
        unbeaten = [p for p in ranking.baselines if p.standing in ("ahead", "tied")]
        for floor in sorted(unbeaten, key=lambda place: place.standing)[:1]:
            fields = {"evalset": ranking.title, "label": say.row(floor.variant)}
            parts.append(say(f"answer_floor_{floor.standing}", **fields))
    return parts


def row_notes(variants: list[Variant], say: Wording) -> list[str]:
    """How to read the names of these rows."""
    implied: dict[str, dict[str, None]] = defaultdict(dict)
    for variant in filter(lambda variant: variant.implied, variants):
        implied[", ".join(say.levels(variant.implied))][variant.titles[0]] = None
    notes = [say("unless_named", models=", ".join(implied[own]), levels=own) for own in implied]
    for variant in variants:
        inputs = {
            n: level for n, level in inputs_of(variant.settings).items() if n not in variant.named
        }
        note = say("made_from", label=variant.titles[0], inputs=", ".join(say.levels(inputs)))
        notes += [note] * (bool(inputs) and note not in notes)
    sources = dict.fromkeys(n for v in variants for one in v.records for n in one.pretrained)
    # The start of a revision is enough to find it. The CSV files have all of it.
    models = re.sub(r"(@[0-9a-f]{8})[0-9a-f]+", r"\1", ", ".join(sources))
    return notes + [say("pretrained_note", models=models)] * bool(sources)


def ties_sentence(ranking: Ranking, say: Wording) -> str:
    others = len(ranking.places) - 1
    if others < 1:
        return say("only_one" if ranking.places else "no_figures")
    counts: Counter[str] = Counter(place.standing for place in ranking.places)
    if ranking.too_small:
        parts = [say("too_small")]
    else:
        parts = [say("ties", tied=counts["tied"] + counts["ahead"], others=others)]
    for standing, phrase in (("ahead", "some_ahead"), ("not compared", "some_not_compared")):
        if count := counts[standing]:
            parts.append(say(phrase, count=count))
    return " ".join(parts)


def recommendation_sentences(summary: Summary, ranking: Ranking | None, say: Wording) -> list[str]:
    """For one set, or with None for all the sets at once."""
    ranked = [one for one in summary.rankings if one.places]
    if all(len(one.places) < 2 for one in ranked) or (ranking is None and len(ranked) < 2):
        return []
    evalset = ranking.evalset if ranking else None
    found = [one for one in summary.recommendations if one.evalset == evalset]
    if ranking is None and not found:
        return [say("none_for_all")]
    return [_recommendation(summary, ranking, one, say) for one in found]


def note_sentences(summary: Summary, ranking: Ranking, say: Wording) -> list[str]:
    total = len(summary.evidence.variants)
    notes = [
        say("score_note", note=note, count=count, total=total)
        for note, count in summary.score_notes(ranking)
    ]
    return notes + coverage_warning(ranking, say) + set_notes(ranking)


def set_notes(ranking: Ranking) -> list[str]:
    note = ranking.evaluation.note
    return [f"{note[0].upper()}{note[1:]}."] if note else []


def baseline_sentences(summary: Summary, ranking: Ranking, say: Wording) -> list[str]:
    """How the strongest baseline stands to the best variant, and what the baselines lack."""
    compared = [place for place in ranking.baselines if place.gap]
    found = [
        say(f"baseline_{one.standing}", label=say.row(one.variant), score=figure(one.score.value))
        for one in compared[:1]
    ]
    blank = defaultdict(list)
    for baseline, reason in ranking.blank_baselines:
        blank[reason].append(say.row(baseline))
    blanks = [say("baseline_blank", label="; ".join(blank[why]), reason=why) for why in blank]
    return found + baseline_notes(summary, ranking, say) + blanks


def baseline_notes(summary: Summary, ranking: Ranking, say: Wording) -> list[str]:
    """A baseline that lacks items is also set against the best on those that both cover."""
    notes, items = [], ranking.evaluation.items
    for place in ranking.baselines:
        covered = place.score.covered
        if ranking.places and place.variant.is_baseline and covered < items:
            note = say("baseline_covers", label=say.row(place.variant), count=covered, items=items)
            if not isinstance(gap := summary.shared_gap(ranking, place), Blank):
                note += " " + say(
                    "baseline_on_shared",
                    count=gap.items,
                    score=figure(gap.first),
                    best=figure(gap.second),
                    gap=figure(gap.estimate.value, signed=True),
                    range=say.interval(*gap.estimate.interval(), signed=True),
                )
            notes.append(note)
    return notes


def power_sentences(ranking: Ranking, say: Wording) -> list[str]:
    gap = ranking.detectable
    return [] if gap is None else [say("detectable", gap=figure(gap))]


def overall_sentence(summary: Summary, say: Wording) -> str:
    best, *others = summary.overall
    label, ends = say.row(best.variant), say.rank_interval(best.low, best.high)
    first = say("overall_best", label=label, rank=mean_rank(best.mean_rank), range=ends)
    if any(place.standing == "undecided" for place in others):
        return f"{first} {say('all_too_small')}"
    tied = sum(place.standing == "tied" for place in others)
    return f"{first} {say('ties', tied=tied, others=len(others))}"


def coverage_warning(ranking: Ranking, say: Wording) -> list[str]:
    count = sum(place.narrow for place in ranking.places)
    return [say("some_cover_few", count=count)] if count else []


def finding_sentence(judgement: Judgement, finding: Finding, say: Wording) -> str:
    if judgement.claim.metric == TIME:
        effect, detectable = ratio(finding.effect), ratio(finding.detectable)
        interval = say("interval", low=ratio(finding.low), high=ratio(finding.high))
    else:
        effect, detectable = figure(finding.effect, signed=True), figure(finding.detectable)
        interval = say.interval(finding.low, finding.high, signed=True)
    if finding.confidence != 1 - ALPHA:
        interval = f"{100 * finding.confidence:.3g}%: {interval}"
    if finding.verdict == judgement.verdict == "undecided":
        interval += f", {say('finding_detectable', gap=detectable)}"
    phrase, there = "finding" if finding.against else "finding_per_doubling", ""
    if other := judgement.claim.subtracted():
        sets = [other.sets_label] * (other.evalsets != judgement.claim.evalsets)
        phrase, there = "finding_minus", ", ".join(sets + _conditions(other))
    levels = {"level": finding.level, "against": finding.against}
    return say(phrase, **levels, there=there, effect=effect, range=interval)


def _conditions(claim: Claim) -> list[str]:
    return [f"{name}={'/'.join(map(show_level, at))}" for name, at in claim.where.items()]


def claim_basis(judgement: Judgement, say: Wording) -> str:
    """What a claim was measured on, and the margin if its verdict depends on one."""
    claim = judgement.claim
    parts = [claim.sets_label, say.term(claim.metric)]
    parts += _conditions(claim)
    if claim.expect not in ("higher", "lower", "peak", "at-least"):
        margin = ratio(1 + judgement.margin) if claim.metric == TIME else f"{judgement.margin:g}"
        parts.append(say("margin", margin=margin))
    return ", ".join(filter(None, parts))


def _recommendation(
    summary: Summary, ranking: Ranking | None, one: Recommendation, say: Wording
) -> str:
    fields = {"label": say.row(one.variant), "seconds": seconds(one.seconds)}
    if ranking is None:
        sentence = say("cheapest_for_all", **fields)
    elif one.variant is ranking.places[0].variant:
        sentence = say("none_cheaper", margin=ranking.margin, **fields)
    else:
        sentence = say("cheapest", margin=ranking.margin, **fields)
        if one.best_seconds is not None:
            sentence += " " + say("best_takes", seconds=seconds(one.best_seconds))
    marks = [str(one.setup)] * (len(summary.setups) > 1) + [say("one_seed")] * one.one_seed
    return f"{sentence} [{'; '.join(marks)}]" if marks else sentence
