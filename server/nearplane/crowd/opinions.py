"""Merges what people say of one frame, and tells whether another opinion is needed.

Each label is a yes-or-no vote. If it is yes, the objects of those who said so are merged.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

from nearplane.crowd.shapes import Found, agreement, by_label, is_placed, merge_objects

AGREED = 0.5  # Two drawings with this much agreement show the same thing.

_MAX_DOUBT = 0.09  # The chance of a wrong verdict at which adaptive overlap stops asking.
_MAX_SHAPE_DOUBT = 0.15
TRUSTED_AFTER = 15  # Compared answers, before anyone's word is taken alone.
_SPOT_CHECK_SHARE = 0.1  # Someone whose answers were never compared again could go bad unseen.
_GOLDEN_RATIO = 0.6180339887498949
_RIVALRY = 0.5  # A vote for one name is also a vote against the other, and must count once.
_NEWER_WINS = 1e-6  # Breaks a tie.


@dataclass(frozen=True, eq=False)
class Opinion:
    """What one person now says of a frame. It says nothing of other labels."""

    person: int
    label_ids: frozenset[int]
    objects: list[Found]

    @cached_property
    def found(self) -> dict[int, list[Found]]:
        """By label."""
        return dict(by_label(self.objects))

    @cached_property
    def ticks(self) -> frozenset[int] | None:
        """Its labels, if that is all that its objects say."""
        is_plain = len(self.found) == len(self.objects) and not any(map(is_placed, self.objects))
        return frozenset(self.found) if is_plain else None

    def about(self, label_ids: frozenset[int]) -> list[Found]:
        return [found for found in self.objects if found["label_id"] in label_ids]

    def only(self, label_ids: frozenset[int]) -> Opinion:
        if self.label_ids <= label_ids:
            return self
        return Opinion(self.person, self.label_ids & label_ids, self.about(label_ids))

    def then(self, newer: Opinion) -> Opinion:
        """For each label, the newer one stands."""
        kept = self.about(self.label_ids - newer.label_ids)
        return Opinion(newer.person, self.label_ids | newer.label_ids, kept + newer.objects)

    def agreement(self, other: Opinion) -> float | None:
        """On the labels that both were asked about. None if there are none."""
        if self.ticks is not None and other.ticks is not None and self.label_ids == other.label_ids:
            either = len(self.ticks | other.ticks)  # Most answers are of this quick kind.
            return len(self.ticks & other.ticks) / either if either else 1.0
        shared = self.label_ids & other.label_ids
        return agreement(self.about(shared), other.about(shared)) if shared else None


@dataclass(frozen=True)
class Skill:
    hit_rate: float = 0.8  # The chance of a yes when the label is there.
    false_alarm_rate: float = 0.2
    shape_rate: float = 0.7  # The chance that a drawing is right.
    compared: int = 0
    is_weak: bool = False  # Adaptive overlap would rather put a doubt to someone else.

    def evidence(self, says_yes: bool) -> float:
        """In log odds. Someone who is worse than chance is ignored, not inverted."""
        hit, false_alarm = max(self.hit_rate, self.false_alarm_rate), self.false_alarm_rate
        return math.log(hit / false_alarm if says_yes else (1 - hit) / (1 - false_alarm))

    @property
    def shape_weight(self) -> float:
        return max(_log_odds(self.shape_rate), 0.05)


@dataclass(frozen=True)
class Crowd:
    skills: Mapping[int, Skill] = field(default_factory=dict)
    yes_share: float = 0.5

    def skill(self, opinion: Opinion) -> Skill:
        return self.skills.get(opinion.person) or Skill()


@dataclass(frozen=True)
class Overlap:
    people: int = 1  # For each frame; the most, if adaptive.
    adaptive: bool = False

    @property
    def at_first(self) -> int:
        return 1 if self.adaptive else self.people


@dataclass(frozen=True, eq=False)
class Question:
    """One label that someone found, or all those that the same people did not find."""

    label_ids: list[int]
    votes: list[tuple[Opinion, list[Found]]]


@dataclass(frozen=True)
class Wanted:
    """The opinions that a frame still lacks."""

    label_ids: list[int]
    count: int
    # Who has answered, each with those of these labels that they have not. JSON keys are text.
    heard: dict[str, list[int]]

    def left_for(self, people: Collection[int], label_ids: frozenset[int]) -> frozenset[int]:
        """Which of these labels may be put to someone who has these accounts."""
        left = label_ids
        for person in people:
            left = left.intersection(self.heard.get(str(person), left))
        return left and left.intersection(self.label_ids)


@dataclass(frozen=True, eq=False)
class Consensus:
    objects: list[Found]
    wanted: Wanted | None


def questions(opinions: Sequence[Opinion]) -> Iterator[Question]:
    found = [opinion.found for opinion in opinions]
    grouped = defaultdict(list)
    for label_id in sorted(frozenset[int]().union(*(each.label_ids for each in opinions))):
        asked = tuple(n for n, opinion in enumerate(opinions) if label_id in opinion.label_ids)
        is_found = any(label_id in found[n] for n in asked)
        grouped[label_id if is_found else None, asked].append(label_id)
    for (_, asked), label_ids in grouped.items():
        yield Question(label_ids, [(opinions[n], found[n].get(label_ids[0], [])) for n in asked])


def merge(frame_id: int, opinions: Sequence[Opinion], crowd: Crowd, overlap: Overlap) -> Consensus:
    """`opinions` are of different people, oldest first. A lone one stands exactly as it is."""
    if len(opinions) == 1 and overlap.people == 1:
        return Consensus(opinions[0].objects, None)
    objects: list[Found] = []
    lacking: list[Question] = []
    asked = list(questions(opinions))
    for question, odds in zip(asked, _odds(asked, opinions, crowd), strict=True):
        merged, is_sure = _settle(question, odds, crowd)
        objects += merged
        if len(question.votes) == 1:
            is_sure &= crowd.skill(question.votes[0][0]).compared >= TRUSTED_AFTER
            is_sure &= frame_id * _GOLDEN_RATIO % 1 >= _SPOT_CHECK_SHARE
        if len(question.votes) < overlap.people and not (overlap.adaptive and is_sure):
            lacking.append(question)
    wanted = None
    if lacking:
        label_ids = {label_id for question in lacking for label_id in question.label_ids}
        fewest = min(len(question.votes) for question in lacking)
        wanted = Wanted(
            sorted(label_ids),
            1 if overlap.adaptive else overlap.people - fewest,
            {str(opinion.person): sorted(label_ids - opinion.label_ids) for opinion in opinions},
        )
    return Consensus(opinions[0].objects if len(opinions) == 1 else objects, wanted)


def disagreement(opinions: Sequence[Opinion]) -> float:
    """From 0 to 1, over all pairs of people."""
    pairs = (first.agreement(second) for first, second in combinations(opinions, 2))
    shares = [share for share in pairs if share is not None]
    return 1 - sum(shares) / len(shares) if shares else 0.0


def _odds(asked: Sequence[Question], opinions: Sequence[Opinion], crowd: Crowd) -> list[float]:
    """The log odds of a yes to each question."""
    odds = [
        _log_odds(crowd.yes_share)
        + sum(skill.evidence(bool(found)) * bonus for skill, found, bonus in _voices(each, crowd))
        for each in asked
    ]
    rivals = [n for n, each in enumerate(asked) if any(found for _, found in each.votes)]
    same_question = len({opinion.label_ids for opinion in opinions}) == 1
    if len(rivals) > 1 and same_question and all(len(o.found) == 1 for o in opinions):
        # All saw one thing, and differ only on its name. So exactly one name wins.
        first, second = sorted((odds[n] for n in rivals), reverse=True)[:2]
        for n in rivals:
            odds[n] = (odds[n] - (second if odds[n] == first else first)) * _RIVALRY
    return odds


def _voices(question: Question, crowd: Crowd) -> list[tuple[Skill, list[Found], float]]:
    return [
        (crowd.skill(opinion), found, 1 + place * _NEWER_WINS)
        for place, (opinion, found) in enumerate(question.votes)
    ]


def _settle(question: Question, odds: float, crowd: Crowd) -> tuple[list[Found], bool]:
    """The question's objects, and whether they are beyond doubt."""
    votes = _voices(question, crowd)
    drawings = [(found, skill.shape_weight * bonus) for skill, found, bonus in votes if found]
    # What nobody disputes stands, however little its authors are trusted.
    is_there = odds > 0 if 0 < len(drawings) < len(votes) else bool(drawings)
    is_sure = (odds if is_there else -odds) > -_log_odds(_MAX_DOUBT)
    if not is_there:
        return [], is_sure
    is_same = all(found == drawings[0][0] for found, _ in drawings)
    merged = drawings[0][0] if is_same else merge_objects(drawings)
    if any(map(is_placed, merged)):
        lead = sum(
            weight if agreement(found, merged) >= AGREED else -weight for found, weight in drawings
        )
        is_sure &= lead > -_log_odds(_MAX_SHAPE_DOUBT)
    return merged, is_sure


def _log_odds(chance: float) -> float:
    return math.log(chance / (1 - chance))
