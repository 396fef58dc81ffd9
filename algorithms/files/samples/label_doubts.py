"""Warnings of labels that were probably mistyped."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations, takewhile

from .label_notes import counted
from .label_values import Label, label_of, text_of

# Our choices. A typo is at most half as common as the name meant, and words shorter than four
# letters often differ by one on purpose: oak and oat, Corn A and Corn B.
RARER, SHORTEST_WORD = 2, 4


def doubts(role: str, labels: Sequence[object], names: Sequence[object] = ()) -> list[str]:
    """`labels` has each sample's class, and `names` what its name field says, if it has one."""
    return [f"{role}: {doubt}" for doubt in (*_several_names(labels, names), *_typos(labels))]


def is_typo(first: str, second: str) -> bool:
    """Whether one letter is added, lost, changed or swapped with the next, in a real word.

    >>> [is_typo(*pair) for pair in [("forest", "froest"), ("corn a", "corn b"), ("soy1", "soy2")]]
    [True, False, False]
    """
    start = _n_shared(first, second)
    end = _n_shared(first[start:][::-1], second[start:][::-1])
    one, other = (text[start : len(text) - end] for text in (first, second))
    is_slip = max(len(one), len(other)) == 1 or (len(one) == 2 and one == other[::-1])
    if not is_slip or any(map(str.isdigit, one + other)):
        return False
    if not any(map(str.isalpha, one + other)):
        return True
    word = max(
        len(re.findall(r"[^\W_]*$", text[:start])[0] + re.findall(r"^[^\W_]*", text[start:])[0])
        for text in (first, second)
    )
    return word >= SHORTEST_WORD


def _n_shared(first: str, second: str) -> int:
    """The number of letters that both begin with."""
    return len(list(takewhile(bool, map(str.__eq__, first, second))))


def _several_names(labels: Sequence[object], names: Sequence[object]) -> Iterator[str]:
    given = defaultdict(list)
    for label, name in zip(map(label_of, labels), names):
        if isinstance(label, int):  # a label of text is its own name
            given[label].append(name)
    for value in sorted(given):
        if len(tally := _tally(given[value])) > 1:
            shown = [described for _, described in tally.values()]
            yield (
                f"class {value} is named {', '.join(shown[:-1][:4])} and {shown[-1]}. They are "
                "taken as one class. If they are not, give each its own number."
            )


def _typos(labels: Sequence[object]) -> Iterator[str]:
    tally = {label: uses for label, uses in _tally(labels).items() if isinstance(label, str)}
    for rare, common in permutations(tally, 2):
        if RARER * tally[rare][0] <= tally[common][0] and is_typo(rare, common):
            yield (
                f"{tally[rare][1]} may be a typo for {tally[common][1]}. They are taken as two "
                "classes. If they are one, correct the label."
            )


def _tally(attributes: Sequence[object]) -> dict[Label, tuple[int, str]]:
    """Each label's number of samples, and the label with that number in words. Commonest first."""
    spellings: dict[Label, Counter[str]] = defaultdict(Counter)
    for text, uses in sorted(Counter(map(text_of, attributes)).items()):
        if (label := label_of(text)) is not None:
            spellings[label][text] = uses
    totals = Counter({label: sum(uses.values()) for label, uses in spellings.items()})
    return {
        label: (total, f"'{spellings[label].most_common(1)[0][0]}' ({counted(total, 'sample')})")
        for label, total in totals.most_common()
    }
