import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image

import tiny_models
from semres import InputError
from semres.checkpoints import Checkpoints
from semres.inputs.species import match_species
from semres.models import vision
from semres.models.devices import move_to_device
from semres_book import training
from semres_book.birds import experiment, figures, photographs
from semres_book.birds.evidence import Network, best_band, evidence, stand_ins
from semres_book.birds.scoring import Scorer
from semres_book.publishing import catalogue, claims, records
from settings import method, parameters, recorded

LOSS = method("birds").loss


def run(settings, checkpoints=None, loss=LOSS):
    return experiment.run(checkpoints or Checkpoints(), settings, loss).tables


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    home = tmp_path_factory.mktemp("aviary")
    sizes = {"alphas": [0.5], "seeds": [1], "size": 32, "epochs": 2, "batch": 8}
    return parameters(
        "birds",
        model=tiny_models.resnet(home / "net"),
        **tiny_models.aviary(home),
        **sizes,
    )


def test_the_split_has_the_papers_shares_and_no_overlap():
    species = np.repeat(np.arange(40), 50)
    split = photographs.Photographs([], species, [""] * 40, None, None, {}).split(3)
    assert sorted(np.concatenate(list(vars(split).values()))) == list(range(2000))
    assert [len(part) for part in vars(split).values()] == [34 * 32, 34 * 8, 34 * 10, 6 * 50]
    assert not set(species[split.held_out]) & set(species[split.train])


@pytest.mark.parametrize("trains", ["head", "all"])
def test_no_training_image_reaches_a_score_and_no_scored_image_a_gradient(
    small, trains, monkeypatch
):
    """Each image's number is followed into the network, by watching the batches that are built."""
    learnt, scored, scoring = set(), set(), []
    batches, score = vision.batches, Scorer.__call__

    def watch(into, when):
        def watched(items, groups, device):
            into.update(np.concatenate(groups).tolist() if when() else [])
            return batches(items, groups, device)

        return watched

    def watched_score(*arguments):
        scoring.append(True)
        try:
            return score(*arguments)
        finally:
            scoring.clear()

    monkeypatch.setattr(experiment, "batches", watch(learnt, lambda: True))
    monkeypatch.setattr(vision, "batches", watch(scored, lambda: scoring))
    monkeypatch.setattr(Scorer, "__call__", watched_score)
    run(small.replace(trains=trains))
    split = experiment.photographs_of(small).split(1)
    assert learnt == set(split.train) and scored == {*split.seen, *split.held_out}
    assert not learnt & scored


@pytest.mark.parametrize("trains, share", [("head", 0), ("all", 1)])
def test_the_parameter_says_how_much_of_the_resnet_trains(small, trains, share):
    trunk, make_tail = experiment.divide(small.model, trains)
    frozen, free = (
        sum(isinstance(m, torch.nn.Conv2d) for m in part.modules())
        for part in (trunk, make_tail()[0])
    )
    assert free / (free + frozen) == share


@pytest.mark.parametrize("alpha", [0, 0.9, 1])
def test_the_loss_is_the_released_codes(alpha):
    features, species = torch.tensor([[0.0], [1], [4]]), torch.tensor([2, 0, 1])
    kinship = torch.tensor([[0.0, 10, 5], [10, 0, 10], [5, 10, 0]])
    by_hand = (1 - alpha) * np.log(3) + alpha * 2 * (0.25**2 + 0.25**2) / 9
    assert LOSS(features, torch.zeros(3, 3), species, kinship, alpha) == pytest.approx(by_hand)


def test_a_repeated_seed_is_refused(small):
    with pytest.raises(InputError, match="seeds has .*1.* twice"):
        run(small.replace(seeds=[1, 1]))


def test_training_on_a_users_tree_learns_it_and_the_opposite_loss_does_not(small):
    settings = small.replace(trains="all", alphas=[1], epochs=15, batch=21)
    tables, opposite = run(settings), run(settings, loss=lambda *batch: -LOSS(*batch))
    seen = tables["peaks"].query("split == 'seen'").agreement
    assert seen.iloc[0] < 0.3 and seen.iloc[-1] > 0.7
    assert opposite["peaks"].query("split == 'seen'").agreement.iloc[-1] < 0.3
    assert set(tables["species"].matched) == {"name"}


def test_a_run_killed_between_epochs_resumes_with_the_same_result(small, tmp_path, monkeypatch):
    settings = small.replace(trains="all", epochs=3, optimiser="sgd", accumulate=2)
    epochs = []
    whole, one_epoch = run(settings), experiment.Trainer._epoch

    def fragile(self, epoch):
        epochs.append(epoch)
        if epochs == [1, 2]:
            raise KeyboardInterrupt
        one_epoch(self, epoch)

    monkeypatch.setattr(experiment.Trainer, "_epoch", fragile)
    monkeypatch.setattr(training, "SECONDS_BETWEEN_SAVES", 0)
    with pytest.raises(KeyboardInterrupt):
        run(settings, Checkpoints(tmp_path))
    resumed = run(settings, Checkpoints(tmp_path))
    assert epochs == [1, 2, 2, 3]
    for name, table in whole.items():
        pd.testing.assert_frame_equal(resumed[name], table)


@pytest.mark.parametrize("native, kind", [(True, torch.bfloat16), (False, torch.float32)])
def test_the_whole_network_runs_in_bfloat16_only_where_it_is_native(
    small, native, kind, monkeypatch
):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: native)
    seen = set()

    def watch(module, _inputs, output):
        if isinstance(module, torch.nn.Conv2d):
            seen.add((output.dtype, output.is_contiguous(memory_format=torch.channels_last)))

    def loss(features, *others):
        assert features.dtype == torch.float32
        return LOSS(features, *others)

    with torch.nn.modules.module.register_module_forward_hook(watch):
        outcome = experiment.run(Checkpoints(), small.replace(trains="all", epochs=1), loss)
    assert seen == {(kind, True)} and ("bfloat16" in outcome.device) == native


def test_a_damaged_checkpoint_is_trained_again(small, tmp_path):
    class Damaged(Checkpoints):
        def path(self, key, suffix):
            path = super().path(key, suffix)
            path.write_bytes(b"")
            return path

    whole = run(small)["peaks"]
    pd.testing.assert_frame_equal(run(small, Damaged(tmp_path))["peaks"], whole)


def test_species_match_by_number_name_or_mapping_and_never_by_a_shared_word(tmp_path):
    (tmp_path / "map.csv").write_text(
        "class_id;Folder;scientific_name\n9;old\xa0robin;Turdus migratorius\n"
    )
    folders = ["002.Laysan_Albatross", "129.Song_Sparow", "passer domesticus", "old robin"]
    tips = ["Laysan_Duck", "cub_129_Song_Sparrow", "Passer_domesticus", "Turdus_migratorius"]
    assert match_species(folders, tips, str(tmp_path / "map.csv")).to_numpy().tolist() == [
        [folders[0], "", "no tip"],
        [folders[1], tips[1], "number"],
        [folders[2], tips[2], "name"],
        [folders[3], tips[3], "mapping"],
        ["", tips[0], "no folder"],
    ]


@pytest.mark.parametrize(
    "folders, mapping, words",
    [
        (["001.Wren"], "", "the name of the tip 'cub_2_Wren' and the number of 'cub_1_Jay'"),
        (["jay", "1"], "", "Several folders"),
        (["a"], "a,cub_1_Jay", "needs a header"),
        (["a"], "folder,tip\na,cub_1_Jay\na,cub_2_Wren", "different rows"),
        (["a"], "folder,tip\nb,cub_2_Wren\na,", "Line 3"),
    ],
)
def test_a_doubtful_match_is_refused(tmp_path, folders, mapping, words):
    (tmp_path / "map.csv").write_text(mapping)
    with pytest.raises(InputError, match=words):
        match_species(folders, ["cub_1_Jay", "cub_2_Wren"], mapping and str(tmp_path / "map.csv"))


def test_a_tree_that_fits_no_folder_lists_both_sides(small, tmp_path):
    (tmp_path / "other.nwk").write_text("(Jay:1,Wren:1);")
    with pytest.raises(InputError, match="without a tip: 'Genus s0'.*without a folder: 'Jay'"):
        experiment.photographs_of(small.replace(tree=str(tmp_path / "other.nwk")))


def test_a_species_with_too_few_photographs_is_named(tmp_path):
    paths = tiny_models.aviary(tmp_path, each=4)
    Image.new("RGB", (9, 9)).save(tmp_path / "images" / "Genus s0" / "extra.png")
    with pytest.raises(InputError, match="^'Genus s2'.*fewer than 5"):
        experiment.photographs_of(parameters("birds", **paths))


def test_a_band_is_found_where_one_is_planted_and_not_in_noise():
    cells = pd.MultiIndex.from_product(
        [range(5), [0.25, 0.5], range(300)], names=["seed", "alpha", "threshold"]
    )
    noise = pd.DataFrame(
        np.random.default_rng(0).normal(size=(len(cells), 2)), cells, ["p_s", "p_i"]
    )
    p_s, p_i, _ = best_band(noise.reset_index(), "threshold")
    assert min(p_s.low, p_i.low) < 0
    noise.loc[(slice(None), 0.5, 40), :] += 6
    p_s, p_i, where = best_band(noise.reset_index(), "threshold")
    assert min(p_s.low, p_i.low) > 0 and where == "α = 0.5 and ε = 40"


def test_the_map_of_changes_shows_a_lone_alpha():
    gains = pd.DataFrame({"alpha": 1.0, "threshold": [2, 4, 8], "b": [0.1, 0.2, 0.3]})
    gains = gains.assign(p_s=5.0, p_i=-5.0)
    figure, _ = figures.changes(gains, gains)
    for axes in figure.axes[:4]:
        assert np.ptp(axes.collections[0].get_coordinates()[..., 1]) == 1


def recorded_head(change=lambda rows: rows):
    """The recorded run, after `change` to each of its tables of scores."""
    tables, settings = recorded("birds")
    changed = {
        name: change(table) if "trains" in table else table for name, table in tables.items()
    }
    return Network(changed, settings)


def verdicts(network):
    return {key: claims.load()[key].verdict(claim) for key, claim in evidence(network).items()}


def test_a_high_alpha_without_the_tree_is_a_lower_learning_rate(small):
    def names_alone(features, logits, species, kinship, alpha):
        return (1 - alpha) * LOSS(features, logits, species, kinship, 0)

    def distances(alpha, rate, loss=LOSS):
        settings = small.replace(optimiser="sgd", seeds=[1], alphas=[alpha], learning_rate=rate)
        return run(settings, loss=loss)["pairs"].distance.tolist()

    weighted = pytest.approx(distances(0.9, 0.1, names_alone), abs=0.011)
    assert distances(0, 0.01) == weighted and distances(0, 0.1) != weighted


def test_the_slowed_network_differs_from_the_whole_one_only_in_its_learning_rate():
    (whole, fast), (slowed, slow) = recorded("birds_whole"), recorded("birds_slowed")
    assert vars(slow) == vars(fast.replace(alphas=[0], learning_rate=1e-4))
    before = [one["peaks"].query("alpha == 0 and epoch == 0").p_s for one in (whole, slowed)]
    assert before[0].tolist() == pytest.approx(before[1].tolist(), abs=1e-3)


@pytest.mark.parametrize("rows", ["seed == 42", "alpha == 0.5", "alpha > 0"])
def test_a_run_too_small_to_tell_tests_no_claim(rows):
    assert set(verdicts(recorded_head(lambda table: table.query(rows))).values()) == {"not run"}


def test_a_network_at_chance_tests_no_claim():
    assert set(verdicts(recorded_head(lambda rows: rows.assign(p_i=0.5))).values()) == {"not run"}


def test_the_papers_thresholds_are_tested_only_on_features_of_its_scale():
    def shrunk(rows):
        return rows.assign(threshold=rows.threshold / 6) if "threshold" in rows else rows

    found = verdicts(recorded_head(shrunk))
    assert found["birds-sizes"] == found["birds-loss-size"] == "not run"


def test_under_the_paper_profile_only_the_tree_is_a_stand_in():
    settings = parameters("birds", **catalogue.load("birds").settings("paper", {}))
    whole = {"species": pd.DataFrame({"images": [60] * 190})}
    assert stand_ins(Network(whole, settings)) == ["another dated tree for TimeTree's"]
    assert len(stand_ins(Network(whole, settings.replace(model="timm/resnet50.a1_in1k")))) == 2
    assert "95 species for CUB's 200" in stand_ins(Network(recorded("birds")[0], settings))


def test_a_slice_of_the_recorded_run_is_reproduced(data_set, downloaded):
    data_set("birds", "bird-tree")
    record = records.read(records.committed("birds"))
    settings = recorded("birds")[1]
    birds = experiment.photographs_of(settings)
    assert birds.fingerprints == record.run["data"]
    trunk, make_tail = experiment.divide(downloaded(settings.model), "head")
    cpu, images = torch.device("cpu"), vision.Squares(birds.files, settings.size)
    trainer = experiment.Trainer(make_tail, None, birds, LOSS, 0, 42, settings, cpu)
    network = torch.nn.Sequential(move_to_device(trunk, cpu), trainer.tail)
    scorer = Scorer(birds, trainer.split, last_epoch=1)
    del scorer.images["seen"]
    (found,) = scorer(0, lambda rows: vision.outputs(network, images, cpu, rows))
    start = "alpha == 0 and seed == 42 and epoch == 0 and split == 'held out'"
    (row,) = record.tables["peaks"].query(start).itertuples()
    assert [*found["p_s"], *found["p_i"]] == pytest.approx([row.p_s, row.p_i], abs=1e-3)
