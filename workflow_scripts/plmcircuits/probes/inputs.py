"""The tables that users bring: labelled items, contrastive pairs and steering prompts. No torch."""

import csv
import json
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from plmcircuits.errors import InputError, suggestion, warn
from plmcircuits.files import residues
from plmcircuits.files.sheets import Row, read_rows
from plmcircuits.files.text import read_lines

KINDS = ("sequence", "text")
MAX_CLASSES = 100
_XQUAD = {
    "ar": "Arabic",
    "de": "German",
    "el": "Greek",
    "en": "English",
    "es": "Spanish",
    "hi": "Hindi",
    "ro": "Romanian",
    "ru": "Russian",
    "th": "Thai",
    "tr": "Turkish",
    "vi": "Vietnamese",
    "zh": "Chinese",
}


@dataclass(frozen=True)
class Item:
    """`content` is a sequence or a text, as `kind` says. An empty `group` or `fold` was not given."""

    id: str
    kind: str
    content: str
    label: str = ""
    group: str = ""
    fold: str = ""


def _content(row: Row, kind: str) -> str:
    if kind == "text":
        if not row["text"]:
            raise row.error("the text is empty. Fill it in, or remove the row")
        return " ".join(row["text"].split())
    sequence = residues.tidy(row["sequence"])
    if fault := residues.fault(sequence):
        raise row.error(fault)
    return sequence


def _items(rows: Sequence[Row], kind: str) -> list[Item]:
    items: dict[str, Item] = {}
    for row in rows:
        name = row["id"] or f"line {row.line}"
        if name in items:
            raise row.error("duplicate id: an earlier row has it. Rename one of them")
        fold = row["fold"].lower().removesuffix(".0")
        items[name] = Item(name, kind, _content(row, kind), row["label"], row["group"], fold)
    return list(items.values())


def _filled(path: Path, required: Sequence[str], optional: Sequence[str]) -> list[Row]:
    if not (rows := read_rows(path, required, optional)):
        raise InputError(f"{path}: no rows under the header. Add some.")
    for row in rows:
        if empty := [column for column in required if not row[column]]:
            raise row.error(f"the {empty[0]} is empty. Fill it in, or remove the row")
    return rows


def _warn_of_like_labels(rows: Sequence[Row]) -> None:
    first: dict[str, str] = {}
    for label in dict.fromkeys(row["label"] for row in rows):
        if (like := first.setdefault(label.casefold().removesuffix(".0").rstrip("."), label)) != label:
            warn(
                f"{rows[0].path}: the labels {like!r} and {label!r} are two classes. If they are one, spell them alike"
            )


def read_set(path: Path | None) -> list[Item]:
    """A probe table, a folder of XQuAD's files or, with no path, the countries."""
    if path is None:
        return _read_countries()
    if path.is_dir():
        return _read_xquad(path)
    rows = _filled(path, ["label"], [*KINDS, "id", "group", "fold", "go_term"])
    kinds = [kind for kind in KINDS if any(row[kind] for row in rows)]
    if len(kinds) != 1:
        raise InputError(f"{path}: a probe table needs exactly one of the columns sequence and text, beside label.")
    if any(row["fold"] for row in rows) and (bare := [row for row in rows if not row["fold"]]):
        raise bare[0].error("the fold is empty. Fill in all folds or none")
    if (count := len({row["label"] for row in rows})) > MAX_CLASSES:
        raise InputError(f"{path}: {count:,} different labels, over the limit of {MAX_CLASSES}. Labels name classes.")
    _warn_of_like_labels(rows)
    return _items(rows, kinds[0])


def read_unlabelled(path: Path, kind: str) -> list[Item]:
    return _items(_filled(path, [kind], ["id", "label", "group", "fold"]), kind)


def _read_xquad(folder: Path) -> list[Item]:
    """Each question, labelled with its language. Translations share an id, which makes their group."""
    items = []
    for code, language in _XQUAD.items():
        if not (path := folder / f"xquad.{code}.json").exists():
            continue
        try:
            articles = json.loads(path.read_bytes())["data"]
            paragraphs = [paragraph for article in articles for paragraph in article["paragraphs"]]
            questions = {str(q["id"]): " ".join(q["question"].split()) for p in paragraphs for q in p["qas"]}
        except (ValueError, KeyError, TypeError, AttributeError):
            raise InputError(f"{path}: not in XQuAD's JSON format. Download it again.") from None
        items += [Item(f"{code}-{name}", "text", question, language, name) for name, question in questions.items()]
    if not items:
        raise InputError(f"{folder}: no XQuAD files, such as xquad.en.json, in this folder. Name them or a table.")
    return items


def _read_countries() -> list[Item]:
    """Today's countries and territories by continent, from country_converter's table. Its code fails on pandas 3."""
    path = Path(str(metadata.distribution("country_converter").locate_file("country_converter/country_data.tsv")))
    rows = csv.DictReader(read_lines(path), delimiter="\t")
    return [
        Item(row["name_short"], "text", row["name_short"], row["continent"].replace("America", "Americas"))
        for row in rows
        if not row["obsolete"] and row["continent"] != "Antarctica"
    ]


def of_classes(items: Sequence[Item], classes: Sequence[str], source: str) -> list[Item]:
    """The items of the named classes, or all if none is named."""
    labels = {item.label for item in items}
    if unknown := [name for name in classes if name not in labels]:
        raise InputError(f"{source}: no item has the label {unknown[0]!r}. {suggestion(unknown[0], labels)}")
    return [item for item in items if not classes or item.label in classes]


def check_lengths(items: Sequence[Item], max_residues: int, source: str) -> None:
    for item in items:
        if len(item.content) > max_residues:
            raise InputError(
                f"{source} ({item.id!r}): {len(item.content):,} residues, over this model's limit of {max_residues}. "
                "Cut out the domain of interest, or remove the row."
            )


def read_contrasts(path: Path) -> dict[str, list[tuple[str, str]]]:
    """The (positive, negative) texts of each set."""
    sets: dict[str, list[tuple[str, str]]] = {}
    for row in _filled(path, ["positive", "negative"], ["set", "id"]):
        sets.setdefault(row["set"] or "all", []).append((row["positive"], row["negative"]))
    return sets


def read_prompts(path: Path) -> list[tuple[str, list[str]]]:
    """Each prompt with its right answers, which `|` separates. There may be none."""
    rows = _filled(path, ["prompt"], ["answer", "id"])
    prompts = {row["prompt"]: [word.strip() for word in row["answer"].split("|") if word.strip()] for row in rows}
    if len(prompts) < max(2, len(rows)):
        raise InputError(f"{path}: give two or more prompts, each once: some choose the strength and some test it.")
    return list(prompts.items())
