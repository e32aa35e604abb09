"""Which columns are data and which are labels, and how the rows of two inputs are matched."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist

from ordinary_files import (
    COORDINATES,
    EMBEDDINGS,
    NAMES,
    ORDER,
    UPPER,
    XY,
    D,
    E,
    G,
    aligned,
    lines,
    remedies,
    saved,
)
from semres import InputError, fit_choices, measure
from semres.inputs.matrices import read_square
from semres.inputs.options import ReadingOptions
from semres.inputs.table import Labels
from semres.measuring.items import Items, read_beside
from semres.measuring.matching import match_rows

COUNT, CODES, IDS = np.arange(1, 13), np.arange(12) % 3, 200 + 7 * ORDER
WHOLE = (XY * 100).round().astype(int)


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_right(values=E, truth=D, **given):
    model, distance, notes = aligned(**given)
    assert model == pytest.approx(values) and distance == pytest.approx(truth, abs=1e-4)
    return notes


def refusal(words, **given):
    with pytest.raises(InputError, match=words) as caught:
        aligned(**given)
    return caught.value


def with_column(frame, place, name, values):
    frame = frame.copy()
    frame.insert(place % (frame.shape[1] + 1), name, values)
    return frame


@pytest.mark.parametrize("as_file", [True, False])
@pytest.mark.parametrize(
    "name, values",
    [
        ("stim_id", COUNT),
        ("imageID", IDS),
        ("class_id", CODES),
        ("Unnamed: 0.1", COUNT - 1),
        ("level_0", COUNT - 1),
        ("...1", COUNT),
        ("category", [*"abc"] * 4),
        ("notes", ["", "", "check"] * 4),
    ],
)
def test_ids_codes_and_text_are_never_data(name, values, as_file):
    model, truth = (
        with_column(EMBEDDINGS, -1, name, values),
        with_column(COORDINATES, 0, name, values),
    )
    truth[name] = np.array(values)[ORDER]
    if as_file:
        model, truth = saved("e.csv", model), saved("xy.csv", truth)
    assert_right(embeddings=model, coordinates=truth)


@pytest.mark.parametrize(
    "place, name, values",
    [
        (0, "wavelength", 400 + 2.5 * COUNT),
        (-1, "y", CODES),
        (3, "rt", XY[:, 0]),
        (0, "n", COUNT),
        (-1, "target", CODES),
        (0, "Trial No.", COUNT),
        (-1, "correct", CODES % 2),
    ],
)
def test_a_doubtful_feature_is_refused_and_each_remedy_works(place, name, values):
    model = with_column(EMBEDDINGS, place, name, values)
    given = {"embeddings": saved("e.csv", model, index=False), "coordinates": XY}
    leave_out, keep, as_labels = remedies(refusal(f"'{name}'.*labels or data", **given))
    assert_right(**given, **leave_out)
    assert_right(model.to_numpy(), **given, **keep)
    if len(set(values)) == 12:
        assert_right(**given, **as_labels)


def test_class_codes_in_a_table_without_a_header():
    given = {"embeddings": saved("e.csv", pd.DataFrame(np.c_[E, CODES]), header=False, index=False)}
    leave_out, *_ = remedies(refusal("column 7.*ids and codes", **given, coordinates=XY))
    assert_right(**given, coordinates=XY, **leave_out)


def test_row_numbers_beside_whole_coordinates():
    grid = saved("grid.txt", lines([f'"{row}"' for row in COUNT], WHOLE))
    leave_out, _, as_labels = remedies(refusal("row numbers", embeddings=E, coordinates=grid))
    for remedy in (leave_out, as_labels):
        assert_right(truth=cdist(WHOLE, WHOLE), embeddings=E, coordinates=grid, **remedy)


@pytest.mark.parametrize("ids", [IDS, ORDER + 1])
def test_ids_with_an_unusual_heading_are_no_axis(ids):
    truth = pd.DataFrame(np.c_[ids, XY], NAMES, ["specimen", "east", "north"])
    leave_out, *_ = remedies(refusal("'specimen'", embeddings=E, coordinates=truth))
    assert_right(embeddings=E, coordinates=truth, **leave_out)


@pytest.mark.parametrize("values", [400 + 2.5 * COUNT, XY[:, 0]])
def test_the_true_values_do_not_become_a_feature(values):
    model = saved("e.csv", pd.DataFrame(E, values), header=False)
    given = {"embeddings": model, "coordinates": values}
    options = remedies(refusal("labels or data", **given))
    as_labels, as_data = (options[2], options[1]) if len(options) == 3 else options
    assert_right(truth=abs(values - values[:, None]), **given, **as_labels)
    assert_right(np.c_[values, E], abs(values - values[:, None]), **given, **as_data)


def test_a_column_may_be_its_own_labels():
    model = saved("e.csv", pd.DataFrame(E, IDS).rename_axis("w"))
    truth = saved("x.csv", pd.DataFrame({"w": np.sort(IDS)}), index=False)
    assert_right(
        truth=abs(IDS - IDS[:, None]), embeddings=model, coordinates=truth, label_column="w"
    )


def test_row_numbers_in_a_file_of_one_array():
    given = {"embeddings": saved("e.npy", np.c_[COUNT, E]), "coordinates": XY}
    leave_out, keep, as_labels = remedies(refusal("column 1.*ids", **given))
    assert_right(**given, **leave_out)
    assert_right(**given, **as_labels)
    assert_right(np.c_[COUNT, E], **given, **keep)


def test_ids_that_count_are_labels_if_the_other_input_nearly_has_them():
    truth = pd.DataFrame(XY, [*COUNT[:-1], 31]).iloc[ORDER]
    refusal(
        "missing from e.csv: '31'",
        embeddings=saved("e.csv", pd.DataFrame(E, COUNT)),
        coordinates=truth,
    )


def test_an_axis_may_count_up_and_a_lone_target_is_the_truth():
    points = np.c_[COUNT, XY[:, 1]]
    truth = saved("xy.csv", pd.DataFrame(points, columns=["x", "y"]), index=False)
    assert_right(truth=cdist(points, points), embeddings=E, coordinates=truth)
    truth = saved("t.csv", pd.DataFrame({"target": IDS}, NAMES))
    assert_right(truth=abs(IDS - IDS[:, None]), embeddings=EMBEDDINGS, coordinates=truth)


@pytest.mark.parametrize(
    "columns",
    [
        {"X": COUNT},
        {"X": COUNT, "Z": XY[:, 1]},
        {"atomic_number": COUNT},
        {"pos_x": COUNT, "pos_y": CODES},
        {"row_idx": (COUNT - 1) // 3, "col_idx": CODES},
        {"target_x": (COUNT - 1) // 3, "target_y": CODES},
    ],
    ids=",".join,
)
def test_axes_of_whole_numbers_are_data(columns):
    frame = pd.DataFrame(columns, NAMES)
    for truth in (frame, saved("xy.csv", frame), saved("bare.csv", frame, index=False)):
        assert_right(truth=cdist(frame, frame), embeddings=E, coordinates=truth)


@pytest.mark.parametrize("heading", ["neuron", "age", "temperature", "dot_number"])
@pytest.mark.parametrize("axes", [["x", "y"], ["east", "north"]], ids=",".join)
def test_the_same_numbers_are_refused_under_any_heading(heading, axes):
    grid = np.c_[CODES, COUNT // 3]
    truth = with_column(pd.DataFrame(grid, columns=axes), 0, heading, IDS)
    given = {"embeddings": E, "coordinates": saved("xy.csv", truth, index=False)}
    leave_out, keep, _ = remedies(refusal(repr(heading), **given))
    assert_right(truth=cdist(grid, grid), **given, **leave_out)
    assert_right(truth=cdist(truth, truth), **given, **keep)


@pytest.mark.parametrize("features", [2, 4, 5])
def test_a_column_beside_a_series_is_refused_however_long_the_series(features):
    model = EMBEDDINGS.iloc[:, :features].assign(rt=XY[:, 0])
    leave_out, *_ = remedies(refusal("'rt'", embeddings=model, coordinates=XY))
    assert_right(E[:, :features], embeddings=model, coordinates=XY, **leave_out)


def test_named_features_are_data_unless_some_are_whole_numbers():
    traits = pd.DataFrame(E[:, :4], columns=["mass", "beak", "wing", "tail"])
    assert_right(E[:, :4], embeddings=traits, coordinates=XY)
    given = {"embeddings": traits.assign(legs=CODES), "coordinates": XY}
    assert_right(np.c_[E[:, :4], CODES], **given, **remedies(refusal("'legs'", **given))[1])
    helix = pd.DataFrame({"x": np.cos(COUNT), "y": np.sin(COUNT), "z": COUNT})
    assert_right(helix.to_numpy(), embeddings=helix, coordinates=XY)


def test_a_linear_code_rises_evenly_in_every_feature():
    code = np.outer(COUNT - 0.3, abs(E[0]))
    file = saved("e.csv", pd.DataFrame(code), header=False, index=False)
    assert_right(code, embeddings=file, coordinates=XY)


def test_features_may_be_headed_by_wavelengths():
    spectra = saved("e.csv", pd.DataFrame(E, NAMES, range(400, 700, 50)))
    assert_right(embeddings=spectra, coordinates=COORDINATES)


def test_distances_from_the_first_item_that_count_up_could_be_labels():
    spiral = np.c_[np.cos(COUNT), np.sin(COUNT)] * (COUNT[:, None] - 1)
    truth = cdist(spiral, spiral).round(5)
    file = saved("d.csv", pd.DataFrame(truth), header=False, index=False)
    _, as_data = remedies(refusal("corner", embeddings=E, distance=file))
    assert_right(truth=truth, embeddings=E, distance=file, **as_data)


def test_r_reads_its_own_row_numbers_back_as_x():
    model = with_column(pd.DataFrame(E, COUNT).add_prefix("V"), 0, "X", COUNT)
    assert_right(embeddings=saved("e.csv", model, quoting=2), coordinates=XY)
    truth = pd.DataFrame({"X": COUNT, "x": XY[:, 0], "y": XY[:, 1]})
    assert_right(embeddings=E, coordinates=saved("xy.csv", truth, index=False))


def test_the_column_of_labels_is_the_one_that_the_other_input_has():
    model = with_column(EMBEDDINGS.rename_axis("concept"), 0, "category", [*"abc"] * 4)
    file = saved("e.csv", model)
    assert "the column 'concept' of e.csv" in assert_right(embeddings=file, coordinates=COORDINATES)
    assert_right(embeddings=file, coordinates=XY)
    classes = pd.DataFrame({"x": [0.0, 1, 3]}, [*"abc"])
    at = classes.x.to_numpy()[CODES]
    assert_right(truth=abs(at - at[:, None]), embeddings=file, coordinates=classes)
    file = saved("e.csv", with_column(EMBEDDINGS, -1, "target", CODES), index=False)
    assert_right(
        truth=abs(at - at[:, None]), embeddings=file, coordinates=[0, 1, 3], label_column="target"
    )


def test_ids_and_names_that_pair_the_rows_differently_are_refused():
    model = saved("e.csv", with_column(EMBEDDINGS.rename_axis("concept"), 0, "id", COUNT))
    truth = saved("xy.csv", with_column(COORDINATES.rename_axis("concept"), 0, "id", COUNT))
    refusal("'id' and the column 'concept'.*--label-column", embeddings=model, coordinates=truth)
    assert_right(embeddings=model, coordinates=truth, label_column="concept")


def test_options_reach_the_tables_that_they_fit():
    model = saved("e.csv", with_column(EMBEDDINGS, 0, "rt", XY[:, 0]))
    truth = saved("xy.csv", with_column(COORDINATES, -1, "size", E[:, 0]), sep=";", decimal=",")
    given = {"embeddings": model, "coordinates": truth, "sep": ";", "decimal": ","}
    for columns in ("f0:f5,x,y", ["f0:f5", "X", "Y"], "embeddings=3:8,coordinates=x,y"):
        assert_right(**given, columns=columns)
    refusal("No input has the column 'z'", **given, columns="f0:f5,x,z")
    refusal("Unknown column of xy.csv 'z'", **given, columns="f0:f5,coordinates=x,z")
    refusal("No input has the column 'nme'", embeddings=E, coordinates=XY, label_column="nme")


def test_one_file_can_hold_both_inputs():
    both = saved("t.csv", EMBEDDINGS.join(COORDINATES))
    assert_right(embeddings=both, coordinates=both, columns="embeddings=f0:f5,coordinates=x,y")


def test_a_name_that_two_inputs_share_must_be_given_to_one():
    model = saved("e.csv", with_column(EMBEDDINGS, -1, "y", CODES))
    refusal("Both.*'y'", embeddings=model, coordinates=COORDINATES, columns="f0:f5,x,y")


def test_default_row_numbers_are_no_labels():
    from_pandas = saved("e.csv", pd.DataFrame(E))
    from_r = saved("xy.csv", pd.DataFrame(XY, COUNT, ["V1", "V2"]), quoting=1)
    assert_right(embeddings=from_pandas, coordinates=from_r, shared_only=True)
    assert_right(embeddings=from_pandas, coordinates=pd.DataFrame(XY, NAMES))
    shorter = saved("xy.csv", pd.DataFrame(XY, COUNT)[:-2])
    refusal("row numbers from 0", embeddings=from_pandas, coordinates=shorter, shared_only=True)
    some = saved("xy.csv", pd.DataFrame(XY)[::2])
    assert_right(E[::2], D[::2, ::2], embeddings=from_pandas, coordinates=some, shared_only=True)


def test_a_shuffled_index_in_a_file_is_refused_against_no_labels():
    frame = pd.DataFrame(E).iloc[ORDER]
    given = {"embeddings": saved("e.csv", frame), "distance": D[np.ix_(ORDER, ORDER)]}
    (remedy,) = remedies(refusal("out of order", **given))
    assert_right(E[ORDER], given["distance"], **given, **remedy)
    assert_right(E[ORDER], given["distance"], embeddings=frame, distance=given["distance"])
    assert_right(embeddings=saved("e.csv", frame.sort_index()), distance=D)


def test_labels_that_never_meet_are_not_sent_to_shared_only():
    given = {"embeddings": EMBEDDINGS, "coordinates": saved("xy.csv", pd.DataFrame(XY, IDS))}
    error = refusal("No label is on both sides", **given)
    assert "shared-only" not in str(error)
    assert_right(**given, **remedies(error)[0])


def test_underscores_match_spaces_and_extensions_are_dropped():
    model = EMBEDDINGS.rename(lambda name: f"Genus_{name}.jpg")
    truth = COORDINATES.rename(lambda name: f"Genus {name}")
    assert "taken for 'Genus pear'" in assert_right(embeddings=model, coordinates=truth)


def test_a_numeric_header_above_whole_numbers():
    counts, line = (E * 30).astype(int), abs(IDS - IDS[:, None])
    model = saved("e.csv", pd.DataFrame(counts), index=False)
    assert_right(counts, embeddings=model, coordinates=XY)
    given = {"embeddings": model, "coordinates": saved("x.csv", pd.DataFrame(IDS), index=False)}
    assert_right(counts, line, **given, **remedies(refusal("x.csv is a header", **given))[-1])
    saved("e.csv", pd.DataFrame(counts[:, :3]), index=False)
    assert_right(counts[:, :3], line, **given, **remedies(refusal("count from 0", **given))[0])
    counts[0] = range(6)
    given = {"embeddings": saved("e.csv", lines([""] * 12, counts)), "coordinates": XY}
    assert_right(counts, **given, **remedies(refusal("is an item", **given))[0])


def test_items_in_columns_are_refused_and_the_remedy_reads_them():
    for given in (
        {"embeddings": E, "coordinates": saved("xy.mat", {"xy": XY.T})},
        {"embeddings": E.T, "coordinates": XY},
        {"embeddings": saved("e.npz", {"X": E.T, "labels": NAMES}), "coordinates": COORDINATES},
        {"embeddings": EMBEDDINGS.T, "coordinates": COORDINATES},
        {"embeddings": saved("e.csv", EMBEDDINGS.T), "coordinates": COORDINATES},
        {"embeddings": saved("a.csv", EMBEDDINGS.T, index=False), "coordinates": COORDINATES},
        {"embeddings": saved("b.csv", pd.DataFrame(E.T)), "coordinates": XY},
        {"embeddings": E.T, "labels": NAMES, "coordinates": COORDINATES},
    ):
        assert_right(**given, **remedies(refusal("--transpose", **given))[0])


def test_as_many_neurons_in_rows_as_there_are_stimuli_in_columns():
    rates = np.c_[E, -E]
    given = {"embeddings": saved("e.csv", pd.DataFrame(rates.T, columns=NAMES), index=False)}
    transpose, keep = remedies(
        refusal("columns of e.csv have the labels", **given, coordinates=COORDINATES)
    )
    assert_right(rates, **given, coordinates=COORDINATES, **transpose)
    assert_right(rates.T, D[np.ix_(ORDER, ORDER)], **given, coordinates=COORDINATES, **keep)


def test_trials_in_columns_become_samples():
    trials = pd.DataFrame(np.r_[E, 2 * E].T, columns=NAMES * 2).rename_axis("neuron")
    given = {"embeddings": saved("e.csv", trials), "coordinates": COORDINATES}
    transpose, _ = remedies(refusal("each column is a trial", **given))
    assert_right(np.r_[E, 2 * E], np.tile(D, (2, 2)), **given, **transpose)


@pytest.mark.parametrize("values", [E, (E * 30).round()], ids=["rates", "counts"])
@pytest.mark.parametrize("stimuli", [NAMES, 30 * COUNT], ids=["names", "hues"])
@pytest.mark.parametrize("units", [range(6), [*"abcdef"]], ids=["numbered", "named"])
def test_a_long_table_is_refused_and_the_remedy_makes_it_wide(values, stimuli, units):
    table = pd.DataFrame(values, stimuli, units).stack().rename_axis(["shown", "cell"])
    table = table.reset_index(name="rate")
    truth = pd.DataFrame(XY, stimuli)
    error = refusal("long table", embeddings=saved("e.csv", table), coordinates=truth)
    wide = eval(re.search(r"table\.pivot.*\)(?=, with)", str(error))[0], {"table": table})
    assert_right(values, embeddings=saved("e.csv", wide.loc[stimuli]), coordinates=truth)


def test_a_number_with_a_unit_is_no_label():
    truth = pd.DataFrame({"x": XY[:, 0], "y": [f"{y} px" for y in WHOLE[:, 1]]})
    given = {"embeddings": E, "coordinates": saved("xy.csv", truth, index=False)}
    (remedy,) = remedies(refusal("px' at line 2, column 2", **given))
    assert_right(truth=cdist(XY[:, :1], XY[:, :1]), **given, **remedy)


def test_two_long_whole_numbers_or_one_with_a_decimal_comma():
    pairs = WHOLE + [430_000, 5_400_000]
    given = {
        "embeddings": E,
        "coordinates": saved("xy.csv", pd.DataFrame(pairs), header=False, index=False),
    }
    two, one = remedies(refusal("decimal comma", **given))
    assert_right(truth=cdist(pairs, pairs), **given, **two)
    line = pairs[:, :1] + pairs[:, 1:] / 1e7
    assert_right(truth=cdist(line, line), **given, **one)


@pytest.mark.parametrize("headings", [["lat", "lon"], ["Latitude (°N)", "decimalLongitude"]])
def test_latitude_and_longitude_are_a_sphere(headings):
    degrees = (XY - 5) * [17, 35]
    north, east = np.radians(degrees).T
    unit = np.c_[np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    arcs = np.degrees(2 * np.arcsin(cdist(unit, unit) / 2))
    places = pd.DataFrame(degrees, NAMES, headings).iloc[:, ::-1]
    assert "great-circle" in assert_right(truth=arcs, embeddings=E, coordinates=places)
    assert_right(truth=cdist(degrees, degrees), embeddings=E, coordinates=places, period=0)
    more = saved("places.csv", places.assign(height=E[:, 0]))
    remedy, keep, _ = remedies(refusal("'height'", embeddings=E, coordinates=more))
    assert remedies(refusal("sphere", embeddings=E, coordinates=more, **keep))
    assert_right(truth=arcs, embeddings=E, coordinates=more, **remedy)
    refusal("swapped", embeddings=E, coordinates=places.set_axis(headings, axis=1))


@pytest.mark.parametrize("matrix", [D, pd.DataFrame(D, NAMES, NAMES)], ids=["array", "labelled"])
def test_a_distance_given_as_embeddings_is_refused(matrix):
    for model in (matrix, saved("e.csv", pd.DataFrame(matrix))):
        (keep,) = remedies(refusal("looks like a distance", embeddings=model, distance=D))
        assert_right(D, embeddings=model, distance=D, **keep)
    assert_right(G, embeddings=G, distance=D)  # tuning curves


def test_a_similarity_given_as_the_truth_is_refused():
    hollow = G - np.eye(12)
    pairs = pd.DataFrame({"a": UPPER[0], "b": UPPER[1], "value": G[UPPER]})
    for truth in ({"distance": given} for given in (G, hollow, G[UPPER], pairs)):
        refusal("looks like a similarity", embeddings=E, **truth)
    assert_right(
        truth=hollow.max() - hollow - hollow.max() * np.eye(12),
        embeddings=E,
        distance=(hollow.max() - hollow)[UPPER],
    )
    (keep,) = remedies(refusal("looks like a similarity", embeddings=E, coordinates=G))
    assert_right(truth=cdist(G, G), embeddings=E, coordinates=G, **keep)


@pytest.mark.parametrize("size", [10, 12, 40])
def test_a_dissimilarity_that_is_no_metric_is_not_taken_for_a_similarity(size):
    rng = np.random.default_rng(size)
    for _ in range(20):
        points = rng.normal(size=(size, 5)) * rng.lognormal(size=(size, 1))
        noise = rng.random(size * (size - 1) // 2)
        for truth in (pdist(points, "sqeuclidean"), pdist(points, "correlation"), noise):
            assert read_square(truth, "distance").values[0, 1] == truth[0]


@pytest.mark.parametrize(
    "turn, period", [(2 * np.pi, 360), (np.pi, 180), (360, 6.2832), (180, np.pi)]
)
def test_a_period_in_the_other_unit_is_refused(turn, period):
    angles = np.arange(12) * turn / 12
    apart = abs(angles - angles[:, None])
    remedy = remedies(refusal("radians", embeddings=E, coordinates=angles, period=period))[0]
    right = {"period": float(remedy["period"])}
    assert_right(truth=np.minimum(apart, turn - apart), embeddings=E, coordinates=angles, **right)


def test_part_of_a_circle_and_two_turns_are_no_fault_of_units():
    for angles, period in ((10.0 * COUNT, 360), (COUNT - 0.5, 2 * np.pi)):
        apart = abs(angles - angles[:, None]) % period
        assert_right(
            truth=np.minimum(apart, period - apart), embeddings=E, coordinates=angles, period=period
        )


def test_labels_on_one_side_that_were_sorted_as_text_are_refused():
    names = sorted(f"d{20 * row}" for row in range(12))
    for given in ({"embeddings": pd.DataFrame(E, names)}, {"embeddings": E, "labels": names}):
        (remedy,) = remedies(
            refusal(
                "alphabetical order.*'d180' before 'd20'|'d100' before", **given, coordinates=XY
            )
        )
        assert_right(**given, coordinates=XY, **remedy)
    assert_right(embeddings=pd.DataFrame(E, COUNT / 4), coordinates=XY)
    assert_right(embeddings=pd.DataFrame(E, [f"d{row}" for row in range(12)]), coordinates=XY)


@pytest.mark.parametrize("names", [NAMES, ["Pear", *NAMES[1:]], [*"ptkfsbdgvzmn"]])
def test_alphabetical_names_on_one_side_are_refused(names):
    model, truth = pd.DataFrame(E, names), pd.DataFrame(XY, names, ["x", "y"])
    for order in (np.argsort(names), np.argsort(np.char.lower(names))):
        right = E[order], D[np.ix_(order, order)]
        refusal("alphabetical", embeddings=E, coordinates=truth.iloc[order])
        given = {"embeddings": saved("e.csv", model.add_prefix("f").iloc[order])}
        (remedy,) = remedies(refusal("alphabetical.*Label both", **given, coordinates=XY))
        assert_right(*right, **given, coordinates=truth)
        assert_right(*right, **given, coordinates=XY[order], **remedy)
    assert_right(embeddings=model, coordinates=XY)


@pytest.mark.parametrize(
    "form", ["{letter}", "stim_{letter}.png", "img{row:02}", "{row:02}_{name}"]
)
def test_a_series_of_names_on_one_side_needs_no_option(form):
    names = [form.format(row=i, letter=chr(97 + i), name=name) for i, name in enumerate(NAMES)]
    assert_right(embeddings=pd.DataFrame(E, names), coordinates=XY)


def test_a_crosstab_is_not_matched_by_position_with_a_truth_in_another_order():
    counts = (60 * G).round().astype(int).ravel()
    shown, said = np.repeat(NAMES, 12).repeat(counts), np.tile(NAMES, 12).repeat(counts)
    given = {"confusions": pd.crosstab(shown, said), "probe": "rows"}
    with pytest.raises(InputError, match="alphabetical") as caught:
        fit_choices(**given, coordinates=XY)
    by_position = {"coordinates": XY[np.argsort(NAMES)], **remedies(caught.value)[0]}
    for truth in ({"coordinates": COORDINATES}, by_position):
        assert fit_choices(**given, **truth).fits[0].resolution == pytest.approx(3, rel=0.1)


def test_shuffled_ids_on_one_side_are_refused():
    given = {"embeddings": saved("e.csv", EMBEDDINGS.assign(id=ORDER), index=False), "distance": D}
    (remedy,) = remedies(refusal("out of order", **given))
    assert_right(**given, **remedy)


@pytest.mark.parametrize("role", ["labels", "groups"])
@pytest.mark.parametrize("first", [0, 1, 101])
def test_a_list_beside_shuffled_trial_numbers_is_refused(role, first):
    about = pd.DataFrame({"trial": first + COUNT - 1, "label": NAMES, "group": ["mon", "tue"] * 6})
    shuffled = about.iloc[ORDER].reset_index(drop=True)
    given = {"embeddings": E, "coordinates": XY}
    for index in (False, True):
        file = {role: saved("about.csv", shuffled, index=index)}
        (remedy,) = remedies(refusal("out of order in the column 'trial'", **given, **file))
        assert_right(**given, **file, **remedy)
    for plain in (about, shuffled.assign(row=COUNT), about.assign(trial=IDS)):
        assert_right(**given, **{role: saved("about.csv", plain, index=False)})
    assert_right(**given, **{role: about[role[:-1]].iloc[ORDER]})  # as after `frame.sample`
    named = saved("about.csv", about.assign(trial=ORDER), index=False)
    assert_right(embeddings=EMBEDDINGS, coordinates=COORDINATES, **{role: named})


def test_images_by_position_are_refused_if_their_two_orders_differ():
    def matched(names, **options):
        images = Items("img", "images", 3, "", [Labels(names, "the file names")])
        truth = Items("d", "distance", 3, "", [], ReadingOptions(**options))
        return match_rows(images, truth).truth

    assert matched([*"abc"]) == [*"abc"]
    with pytest.raises(InputError, match="natural order") as caught:
        matched(names := ["1.png", "2.png", "10.png"])
    assert matched(names, **remedies(caught.value)[0]) == names


@pytest.mark.parametrize("name", ["x.npy", "x.csv"])
def test_labels_that_could_be_values_or_row_numbers_are_refused(name):
    line = ORDER + 1
    truth = saved(name, line if "npy" in name else pd.DataFrame({"x": line}), index=False)
    given = {"embeddings": np.r_[E, E], "labels": [*COUNT] * 2, "coordinates": truth}
    for remedy, at in zip(remedies(refusal("row numbers", **given)), (COUNT, line), strict=True):
        assert_right(np.r_[E, E], np.tile(abs(at - at[:, None]), (2, 2)), **given, **remedy)


def test_labels_that_contradict_the_tables_own_are_refused():
    given = {"embeddings": EMBEDDINGS.set_axis(NAMES[::-1]), "coordinates": COORDINATES}
    (remedy,) = remedies(refusal("contradicts the index.*row 1", **given, labels=NAMES))
    assert_right(**given, labels=NAMES, **remedy)
    assert_right(embeddings=EMBEDDINGS, coordinates=COORDINATES, labels=NAMES)
    assert_right(embeddings=EMBEDDINGS.set_axis(COUNT), coordinates=COORDINATES, labels=NAMES)


@pytest.mark.parametrize("role", ["labels", "groups"])
@pytest.mark.parametrize("key", [None, "file"])
def test_a_list_whose_own_order_differs_from_the_tables_is_refused(role, key):
    model = pd.DataFrame(E).add_prefix("f")
    about = pd.DataFrame({"label": NAMES, "group": ["mon", "tue"] * 6})
    if key:
        model[key] = about[key] = [f"{row}.png" for row in IDS]
    shuffled = saved("about.csv", about.iloc[ORDER], index=not key)
    for index in {not key, False}:
        given = {"embeddings": saved("e.csv", model, index=index), "coordinates": XY}
        (remedy,) = remedies(refusal("one order", **given, **{role: shuffled}))
        assert_right(**given, **{role: shuffled}, **remedy)
        assert_right(**given, **{role: saved("sorted.csv", about, index=not key)})


def test_groups_come_from_their_own_column_or_are_refused():
    def groups(file, **options):
        return read_beside(
            Items("e", "embeddings", 12, "", [], ReadingOptions(**options)), file, "groups"
        )[0].names

    days = ["mon", "tue"] * 6
    about = pd.DataFrame({"category": [*"abc"] * 4, "day": days})
    assert groups(saved("a.csv", about.rename(columns={"day": "Group"}))) == days
    assert groups(saved("a.csv", about[["day"]], index=False)) == groups(about[["day"]]) == days
    with pytest.raises(InputError, match="'category', 'day'") as caught:
        groups(saved("a.csv", about))
    assert groups("a.csv", **remedies(caught.value)[0]) == days
    assert_right(embeddings=E, coordinates=XY, groups="a.csv", label_column="groups=day")
    refusal(
        "contradicts the column 'day'",
        embeddings=EMBEDDINGS.assign(day=days),
        coordinates=XY,
        groups=days[::-1],
    )


def test_labels_may_stand_in_another_column_or_beside_row_numbers():
    about = pd.DataFrame({"category": [*"abc"] * 4, "concept": NAMES})
    for labels in (saved("a.csv", about), saved("b.csv", about[["concept"]], header=False)):
        assert_right(embeddings=E, labels=labels, coordinates=COORDINATES)
    shuffled = about.concept.iloc[ORDER]
    refusal("contradicts the index", embeddings=pd.DataFrame(E), labels=shuffled, coordinates=XY)


def test_labels_added_to_pandas_numbered_columns():
    model = pd.DataFrame(E).assign(label=NAMES, network="vit")
    assert_right(embeddings=saved("e.csv", model, index=False), coordinates=COORDINATES)


def test_a_count_among_the_features_is_not_dropped_for_its_heading():
    counts = pd.DataFrame((E * 30).round(), NAMES, ["the", "word", "cat", "name", "dog", "run"])
    given = {"embeddings": saved("e.csv", counts), "coordinates": COORDINATES}
    assert_right(counts.to_numpy(), **given, **remedies(refusal("'word'", **given))[1])


def test_capitals_are_allowed_for_between_inputs_and_refused_within_one():
    assert_right(embeddings=EMBEDDINGS.rename(str.title), coordinates=COORDINATES)
    labels = [*NAMES, "Pear", *NAMES[1:]]
    refusal(
        "'Pear', 'pear'.*capitals",
        embeddings=np.r_[E, E],
        labels=labels,
        coordinates=COORDINATES,
        shared_only=True,
    )
    refusal(
        "'Mon', 'mon'.*capitals", embeddings=E, coordinates=XY, groups=["mon", "Mon", "tue"] * 4
    )
    letters = [*"abcdefABCDEF"]
    assert_right(embeddings=E, labels=letters, coordinates=pd.DataFrame(XY, letters).iloc[ORDER])


@pytest.mark.parametrize("text", ["label\n", "trial,label\n", ",label\n\n"])
def test_a_list_with_only_a_header_is_refused(text):
    refusal("only one line", embeddings=E, coordinates=XY, labels=saved("labels.csv", text))


def test_a_first_line_that_may_be_a_label_is_not_dropped():
    given = {"embeddings": E, "coordinates": COORDINATES}
    file = saved("labels.txt", "\n".join(["fruit", *NAMES]))
    assert_right(**given, labels=file, **remedies(refusal("13 labels", **given, labels=file))[0])


def test_every_result_says_how_each_input_was_read(tmp_path):
    truth = saved("xy.csv", COORDINATES, sep=";", decimal=",", float_format="%.4f")
    result = measure(embeddings=saved("e.csv", EMBEDDINGS), coordinates=truth, n=2)
    sentences = [
        "Embeddings e.csv: 12 × 6 numbers; data in columns f0 to f5; labels from the column",
        "Coordinates xy.csv: 12 × 2 numbers; data in columns x, y; cells divided by semicolons; decimal commas",
        "Rows were matched by label",
    ]
    page = result.report(tmp_path / "r.html").read_text("utf-8")
    for text in (result.details(), " ".join(json.loads(result.to_json())["notes"]), page):
        assert all(sentence in " ".join(text.split()) for sentence in sentences)


AS_R_WRITES = {"sep": " ", "index_label": False}
NUMBERED = pd.DataFrame(E)


@pytest.mark.parametrize(
    "frame, how",
    [
        (NUMBERED.add_prefix("f").assign(word=NAMES), AS_R_WRITES),
        (NUMBERED.add_prefix("f").assign(kind=[*"ab"] * 6, fruit=NAMES), AS_R_WRITES),
        (NUMBERED.assign(label=NAMES), AS_R_WRITES),
        (NUMBERED.assign(label=NAMES), {}),
        (pd.DataFrame(E, NAMES).reset_index(), {}),
        (pd.DataFrame(E, NAMES, range(400, 700, 50)), AS_R_WRITES),
        (pd.DataFrame(E, NAMES, np.arange(6) / 10), AS_R_WRITES),
    ],
)
def test_row_names_and_numbered_headings_shift_no_column(frame, how):
    assert_right(embeddings=saved("e.txt", frame, **how), coordinates=COORDINATES)


@pytest.mark.parametrize("how", [{"index": False}, AS_R_WRITES])
def test_headings_from_1_above_fractions_are_no_item(how):
    assert_right(
        embeddings=saved("e.txt", pd.DataFrame(E, columns=COUNT[:6]), **how), coordinates=XY
    )


@pytest.mark.parametrize(
    "how", [{}, {"newline": ",", "fmt": "%d"}, {"newline": " ", "fmt": "%d"}, {"header": "item"}]
)
def test_labels_are_read_as_savetxt_writes_them_down_or_across(how):
    items = np.tile(ORDER, 2)
    np.savetxt("labels.txt", items, **how)
    truth = pd.DataFrame(XY, pd.Index(range(12), name="label"), ["x", "y"])
    given = {"embeddings": E[items], "labels": "labels.txt", "coordinates": truth}
    assert_right(E[items], D[np.ix_(items, items)], **given)
