import json
from collections import Counter

import pandas as pd
import plmcircuits
import pytest
from plmcircuits import InputError
from plmcircuits.planning.config import load_config
from plmcircuits.planning.probes import ProbeStudy
from plmcircuits.planning.study import Study
from plmcircuits.probes import inputs, splits
from plmcircuits.probes.steer_text import holds_answer
from support import random_sequence


def split(items):
    return splits.split_items(items, 0.4, 0.3, 0, "table")


def planned(tmp_path, **config):
    study = ProbeStudy(Study(load_config(config, tmp_path / "absent.yaml")))
    study.check()
    return study


def test_the_embedded_proteins_are_tested_on_their_last_two_folds(tmp_path, capsys):
    path = planned(tmp_path).table("go_functions")
    rows, table = split(inputs.read_set(path)), pd.read_csv(path, sep="\t")
    assert (rows["split"] == "test").tolist() == (table["fold"] >= 3).tolist()
    assert not capsys.readouterr().err


def test_a_small_sample_reaches_every_fold_and_many_families(tmp_path):
    items = splits.sample_classes(inputs.read_set(planned(tmp_path).table("go_functions")), 10, 42, "table")
    assert list(Counter((item.label, item.fold) for item in items).values()) == [2] * 30
    assert len({item.group for item in items}) >= 55


def test_homologues_of_a_bare_table_stay_on_one_side():
    families = [random_sequence(80, seed) for seed in range(20)]
    items = [
        inputs.Item(f"{family}.{cut}", "sequence", sequence[cut:], "ab"[family % 2])
        for family, sequence in enumerate(families)
        for cut in (0, 5, 10)
    ]
    rows = split(items)
    assert (rows.groupby(rows["item"].str.partition(".")[0])["split"].nunique() == 1).all()
    assert rows.query("split == 'test'")["label"].value_counts().tolist() == [12, 12]


def test_xquad_translations_are_sampled_and_split_together(tmp_path):
    for code in ("en", "es", "zh"):
        questions = [{"id": f"q{i}", "question": f" {code}  问 {i}?"} for i in range(30)]
        (tmp_path / f"xquad.{code}.json").write_text(json.dumps({"data": [{"paragraphs": [{"qas": questions}]}]}))
    rows = split(splits.sample_classes(inputs.read_set(tmp_path), 10, 0, "xquad"))
    assert Counter(rows["label"]) == {"English": 10, "Spanish": 10, "Chinese": 10}
    sides = rows.groupby(rows["content"].str.partition(" 问 ")[2])["split"]
    assert set(sides.size()) == {3} and set(sides.nunique()) == {1}
    (tmp_path / "xquad.de.json").write_text("[]")
    with pytest.raises(InputError, match=r"xquad\.de\.json: not in XQuAD's"):
        inputs.read_set(tmp_path)


def test_labels_that_look_alike_are_kept_apart_with_a_warning(tmp_path, capsys):
    (tmp_path / "t.csv").write_text("label,text\nSpanish,hola\nSPANISH.,adiós\nEnglish,hello\nEnglish,bye\n")
    assert len({item.label for item in inputs.read_set(tmp_path / "t.csv")}) == 3
    [warning] = capsys.readouterr().err.splitlines()
    assert "'Spanish' and 'SPANISH.'" in warning


def test_countries_come_with_their_continents():
    continent = {item.content: item.label for item in inputs.read_set(None)}
    assert [continent[name] for name in ("Namibia", "Peru", "Fiji")] == ["Africa", "Americas", "Oceania"]
    assert len(set(continent.values())) == 5 and len(continent) > 200


def test_a_fold_named_test_is_the_test_split_and_a_leak_across_folds_is_reported(capsys):
    texts = {"train": ["one", "two"], "test": ["ONE", "four"]}
    items = [inputs.Item(t, "text", t, "ab"[i], fold=fold) for fold in texts for i, t in enumerate(texts[fold])]
    assert split(items)["split"].tolist() == ["train", "train", "test", "test"]
    assert "both sides" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("language,text\nen,hello\n", "no column named label"),
        ("label,words\na,hello\n", "exactly one of the columns"),
        ("label,text,sequence\na,hello,MK\n", "exactly one of the columns"),
        ("label,text\n", "no rows"),
        ("label,text\na,x\n,y\n", "line 3: the label is empty"),
        ("label,text\na,x\nb,\n", "line 3: the text is empty"),
        ("label,sequence\na,MK-L\n", "line 2: '-' at position 3"),
        ("id,label,text\n1,a,x\n1,b,y\n", "duplicate id"),
        ("label,text,fold\na,x,1\nb,y,\n", "line 3: the fold is empty"),
        ("label,text,fold\na,x,1\nb,y,1\n", "every item is in the fold"),
        ("label,text\na,x\na,y\n", "two or more classes"),
        ("label,text\na,x\na,y\nA,z\n", "labelled 'A' all fall in"),
        ("label,text\na,w\na,x\nb,y\nb,z\n", "the model reads proteins"),
    ],
)
def test_a_bad_table_gets_one_message(content, message, tmp_path):
    (tmp_path / "t.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        plmcircuits.probe(tmp_path / "t.csv", "esm2_8m")


def test_the_embedded_set_runs_by_default_only_in_a_repeat_study(tmp_path):
    assert list(planned(tmp_path).sets) == ["go_functions"]
    for config in ({"pairs": "pairs.tsv"}, {"preset": "paper"}, {"probe_sets": {}}):
        assert not planned(tmp_path, **config).sets
    assert list(planned(tmp_path, preset="paper", probe_sets={"go_functions": None}).sets) == ["go_functions"]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"probe_sets": {"mine": {}}}, "probe_sets.mine has no table"),
        ({"probe_sets": {"../up": {"table": "t.tsv"}}}, "does not match"),
        ({"probe_sets": {"mine": {"table": "absent.tsv"}}}, "no such file"),
        ({"probe_sets": {"countries": {"template": "no braces"}}}, "template"),
        ({"probe_sets": {"countries": {"steer_to": "Afrika"}}}, "Did you mean 'Africa'"),
        ({"probe_sets": {"countries": {"model": "esm2_8m"}}}, "reads proteins"),
        ({"probe_sets": {"go_functions": {"classes": ["peptidases"]}}}, "Did you mean 'peptidase'"),
        ({"probe_contrasts": {"mine": {"table": "t.tsv"}}}, "has no poles"),
        ({"steering": {"strengths": [-1]}}, "steering.strengths"),
    ],
)
def test_a_bad_config_is_refused_before_any_job(config, message, tmp_path):
    with pytest.raises(InputError, match=message):
        planned(tmp_path, **config)


def test_an_answer_counts_as_whole_words_in_any_case_and_accents():
    assert holds_answer("Es PARÍS.", ["London", "Paris"])
    assert holds_answer("In 1970, from Rome.", ["7", "Rom"]) is False
    assert holds_answer("Anything", []) is None
