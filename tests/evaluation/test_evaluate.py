import shutil
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from conftest import STRANGERS, TEST, TRAIN, copy_people, needs_networks, person, pictures
from PIL import Image, ImageOps
from scipy.stats import binomtest
from sklearn.metrics import precision_recall_fscore_support

import facerec

WEAK = "--method", "eigenfaces", "--components", 2


def test_a_test_set_scores_what_train_and_classify_give(cli):
    cli.ok("train", TRAIN, "-o", "m.npz", *WEAK)
    rows, strangers = cli.rows("classify", "m.npz", TEST, "--top", 5), cli.rows("classify", "m.npz", STRANGERS)
    (result,) = cli.rows("evaluate", TRAIN, "--test", TEST, "--test", STRANGERS, *WEAK)
    wrong = [row["path"] for row in rows if row["nearest"] != person(row)]
    assert [mistake["path"] for mistake in result["mistakes"]] == wrong != []
    assert sum(pair["times"] for pair in result["confusions"]) == len(wrong)
    interval = binomtest(30 - len(wrong), 30).proportion_ci(method="wilson")
    expected = {
        "accuracy": 1 - len(wrong) / 30,
        "accuracy_low": interval.low,
        "accuracy_high": interval.high,
        "top5": np.mean([person(row) in [each["label"] for each in row["top"]] for row in rows]),
        "known_named": np.mean([row["label"] == person(row) for row in rows]),
        "strangers_named": np.mean([row["status"] == "match" for row in strangers]),
    }
    assert {name: result[name] for name in expected} == pytest.approx(expected, abs=1e-5)
    precision, recall, _, _ = precision_recall_fscore_support(
        [person(row) for row in rows],
        [row["nearest"] for row in rows],
        labels=[each["name"] for each in result["people"]],
        average=None,
        zero_division=0,
    )
    assert [each["precision"] or 0 for each in result["people"]] == pytest.approx(precision)
    assert [each["recall"] for each in result["people"]] == pytest.approx(recall)


def test_random_labels_score_chance_even_with_copies(cli):
    """Any leak from a test fold, by the LDA or by a copy, would score far more."""
    for number, path in enumerate(pictures(TRAIN)):
        folder = Path("mixed", str(number % 7))
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, folder / f"{number}.pgm")
        Image.open(path).save(folder / f"{number}-copy.jpg", quality=70)
    (result,) = cli.rows("evaluate", "mixed")
    assert result["tested"] == 140
    assert result["accuracy"] < 0.3


def test_folds_are_seeded(cli):
    first, again, other = (cli.rows("evaluate", TRAIN, *WEAK, "--seed", seed) for seed in (1, 1, 2))
    assert first == again != other


def test_methods_compare_as_if_run_alone(cli):
    together = cli.rows("evaluate", TRAIN, "--method", "color,hog", "--method", "eigenfaces", "--robustness")
    assert together == [cli.rows("evaluate", TRAIN, "--method", each["method"], "--robustness")[0] for each in together]
    _, hog, eigenfaces = (each["robustness"] for each in together)
    assert list(hog) == ["shift", "scale", "rotation", "occlusion", "lighting", "noise"]
    assert hog["lighting"] > eigenfaces["lighting"] + 0.3


def test_min_accuracy_gates(cli):
    cli.ok("evaluate", TRAIN, "--min-accuracy", "95%")
    outcome = cli("evaluate", TRAIN, *WEAK, "--min-accuracy", 0.95, "--format", "table")
    assert outcome.status == 1
    assert "below --min-accuracy" in outcome.err
    assert "Most confused" in outcome.out


def test_what_cannot_be_evaluated(cli):
    cli("evaluate", TRAIN / "s5/1.pgm", TRAIN / "s6/1.pgm").refused("two different pictures")
    cli("evaluate", TRAIN, "--test", STRANGERS).refused("no one in --test")
    assert "70 near-copies" in cli.ok("evaluate", TRAIN, "--test", TRAIN).err


def test_tune_prints_its_trials_and_keeps_what_is_given(cli):
    said = cli.ok("train", TRAIN, "-o", "m.npz", "--tune").err
    assert all(word in said for word in ("fisherfaces", "sift", "k=5", "Chose --method learned"))
    said = cli.ok("train", TRAIN, "-o", "m.npz", "--tune", "--method", "eigenfaces", "--components", 2).err
    assert "hog" not in said
    assert cli.rows("inspect", "m.npz")[0]["components"] == 2
    accuracy = cli.rows("evaluate", TRAIN, *WEAK)[0]["accuracy"]
    assert f"{accuracy:.1%}" in next(line for line in said.splitlines() if line.startswith("eigenfaces"))


def test_the_report_is_self_contained_and_names_stay_text(cli):
    name = '<script>alert("$x^$")&'
    shutil.copytree(TRAIN / "s6", Path(copy_people("faces", "s5", "s10", "s11", "s12"), name))
    (result,) = cli.rows(
        "evaluate", "faces", "--method", "eigenfaces", "--components", 1, "--robustness", "--report", "r.html"
    )
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed(Path("r.html").read_text())
    images = [attributes["src"] for tag, attributes in tags if tag == "img"]
    assert len(images) == 6 + 2 * len(result["mistakes"])
    assert all(source.startswith("data:") for source in images)
    assert not {"script", "link", "a"} & {tag for tag, _ in tags}
    assert name in texts


def test_a_broken_test_set_does_not_pass_the_gate(cli):
    for path in pictures(copy_people("test", "s5", "s6", "s11", source=TEST))[:3]:
        path.write_text("damaged")
    Path("test/s6").rename("test/s06")
    outcome = cli("evaluate", TRAIN, "--test", "test", "--min-accuracy", "90%")
    assert outcome.status == 1
    assert "3 unusable" in outcome.err
    assert "so named: s06" in outcome.err


def test_bursts_mirrors_and_brightened_copies_flatter_no_estimate(cli):
    for number, path in enumerate(pictures(TRAIN)[::2]):
        folder, image = Path("mixed", str(number % 7)), Image.open(path)
        folder.mkdir(parents=True, exist_ok=True)
        for copy, each in enumerate(
            [image, ImageOps.mirror(image), image.rotate(2, 3).point(lambda value: value * 1.15)]
        ):
            each.save(folder / f"{number}-{copy}.png")
    assert cli.rows("evaluate", "mixed", "--method", "hog")[0]["accuracy"] < 0.3
    assert facerec.train("mixed", "hog").model.held_out.right < 0.3


@pytest.mark.parametrize("method", ["learned", "color", "eigenfaces", pytest.param("deep", marks=needs_networks)])
def test_a_saved_model_scores_as_its_training_would(cli, method):
    cli.ok("train", TRAIN, "-o", "m.npz", "--method", method)
    tests = "--test", TEST, "--test", STRANGERS, "--false-accept", "20%"
    assert cli.rows("evaluate", "m.npz", *tests) == cli.rows("evaluate", TRAIN, *tests, "--method", method)


def test_gates_on_names_and_strangers(cli, model, eigen_model):
    cli.ok("evaluate", model, "--test", TEST, "--test", STRANGERS, "--min-named", "90%", "--max-strangers-named", "10%")
    for words, cause in [
        ((eigen_model, "--test", TEST, "--min-accuracy", "90%", "--min-named", "90%"), "below --min-named"),
        ((model, "--test", TEST, "--test", STRANGERS, "--false-accept", 0.9, "--max-strangers-named", 0), "above"),
        ((model, "--test", TEST, "--max-strangers-named", "5%"), "No stranger was tested"),
        ((model, "--test", TRAIN, "--min-accuracy", "1%"), "copies of training"),
        ((model, "--test", TEST / "s5", "--min-accuracy", "1%"), "Only 1 of the 10"),
    ]:
        outcome = cli("evaluate", *words)
        assert (outcome.status, cause in outcome.err) == (1, True)
