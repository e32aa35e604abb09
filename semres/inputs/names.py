"""What the name of a column or an array says about it, and how programs alter labels."""

import re
from collections import Counter
from collections.abc import Sequence

from semres.labels import is_numbering

_NOUNS = "label id name item stimulus word file filename image sample"
LABEL_NAMES = {noun + ending for noun in _NOUNS.split() for ending in ("", "s")} | {
    "class",
    "classes",
    "category",
    "species",
    "stimuli",
    "index",
    "unnamed: 0",
}
LATITUDE = r"(.* )?lat(itude)?( .*)?"  # these two match a heading's `words`
LONGITUDE = r"(.* )?(lon|long|lng|longitude)( .*)?"
_ROW_NUMBERS = re.compile(r"unnamed: \d+(\.\d+)*|level_\d+|index|\.\.\.\d+|row\.?names?|#")
_ID = re.compile(r"(.* )?(ids?|idx|index|indices|uid)|.* (num|number|no|nr|key)|id .*|rowid")
_CODE = re.compile(
    r"(.* )?(code|label|class|category|target|cluster|group|condition|cond|trial|run|session|block"
    r"|fold|split|subject|subj|participant|site|stim|stimulus|item|rep|repetition|batch)(e?s)?|no|nr|key"
)
_QUANTITY = re.compile(
    r"\b(depth|height|altitude|elevation|weight|mass|size|time|year|month|day|hour|age|hue|angle|theta|phi"
    r"|phase|orientation|direction|pos|position|wavelength|freq|frequency|pitch|deg|degrees|px|hz|[ncm]m|ms)\b"
)
_NAMES = re.compile(
    r"(.* )?(names?|labels?|stimuli|conds|conditions|(pattern|obs) descriptors)( .*)?"
)


def words(name: str) -> str:
    """A name as words in lower case.

    >>> words("stimID"), words("Trial_no.")
    ('stim id', 'trial no')
    """
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def names_row_numbers(name: str) -> bool:
    """Whether pandas or R gives this heading to row names that had none."""
    return bool(_ROW_NUMBERS.fullmatch(name.lower()))


def names_ids(name: str) -> bool:
    """Whether whole numbers under this name are ids, as under site_id or stimNo."""
    return bool(_ID.fullmatch(words(name)))


def names_codes(name: str) -> bool:
    """Whether whole numbers under this name are usually codes, as under target or run."""
    return bool(_CODE.fullmatch(words(name)))


def may_name_count(name: str) -> bool:
    """Whether a heading of ids could as well be of a quantity, as dot_number is and trial_number not."""
    stem, _, last = words(name).rpartition(" ")
    return last in ("number", "num") and not (names_codes(stem) or stem in {*LABEL_NAMES, "row"})


def names_quantity(name: str) -> bool:
    """Whether a heading has a word for something measured, or a unit, as hue_deg has."""
    return bool(_QUANTITY.search(words(name)))


def axes_among(headings: Sequence[str]) -> list[bool]:
    """Which headings differ only by naming an axis, as pos_x and pos_y, or row_idx and col_idx."""
    stems = [
        re.sub(r"\b(row|col|column)\b", "<grid>", re.sub(r"\b[xyz]\b", "<axis>", words(heading)))
        for heading in headings
    ]
    distinct = Counter(stem for stem, _ in {*zip(stems, map(words, headings), strict=True)})
    return ["<" in stem and distinct[stem] > 1 for stem in stems]


def names_labels(name: str) -> bool:
    """Whether an array of text with this name is meant as labels, as stimuli_name is."""
    return name.lower() in LABEL_NAMES or bool(_NAMES.fullmatch(words(name)))


def are_codes(cells: Sequence[str]) -> bool:
    """Whether the cells are distinct whole numbers, as the numbers of stimuli are."""
    return len(set(cells)) == len(cells) > 1 and all(cell.isdecimal() for cell in cells)


def counts_up(cells: Sequence[str]) -> bool:
    """Whether the cells are 0, 1, 2, ... or 1, 2, 3, ..."""
    return bool(cells) and (is_numbering(cells) or is_numbering(["0", *cells]))


def is_default_naming(labels: Sequence[str]) -> bool:
    """Whether the labels only count: plainly, as R's V1 and X1 do, or as MATLAB's Var1 does."""
    prefix = re.match(r"Var|V|X|", labels[0]) if labels else None
    return prefix is not None and counts_up([label.removeprefix(prefix[0]) for label in labels])


def respelt(labels: list[str], others: Sequence[str]) -> list[str]:
    """The labels, each as `others` spell it if a program has only altered it.

    Newick and PHYLIP put underscores for spaces, and R makes every heading a valid name.

    >>> respelt(["Pica_pica", "X400", "a.b", "c"], ["400", "Pica pica", "a-b", "d"])
    ['Pica pica', '400', 'a-b', 'c']
    """
    own = set(labels)
    originals: dict[str, set[str]] = {}
    for other in set(others) - own:
        valid_in_r = re.sub(r"[^\w.]", ".", re.sub(r"^(?![^\W\d_]|\.(?!\d))", "X", other))
        for form in ("_".join(other.split()), " ".join(other.split()), valid_in_r):
            originals.setdefault(form, set()).add(other)
    unmatched = own - set(others)
    found = {
        form: min(names)
        for form, names in originals.items()
        if form in unmatched and len(names) == 1
    }
    if len(set(found.values())) < len(found):
        return labels
    return [found.get(label, label) for label in labels]
