"""Which columns are data and which are labels, and how the rows of two inputs are matched."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from ordinary_files import (
    COORDINATES,
    EMBEDDINGS,
    NAMES,
    ORDER,
    XY,
    D,
    E,
    G,
    aligned,
    lines,
    remedies,
    saved,
)
from semres import InputError, measure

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
        ("Trial No.", COUNT),
        ("target", CODES),
        ("class_id", CODES),
        ("run", CODES),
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
    assert repr(name) in assert_right(embeddings=model, coordinates=truth)


@pytest.mark.parametrize(
    "place, name, values",
    [(0, "wavelength", 400 + 2.5 * COUNT), (-1, "y", CODES), (3, "rt", XY[:, 0]), (0, "n", COUNT)],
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
    leave_out, *_ = remedies(refusal("column 7.*class codes", **given, coordinates=XY))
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
    (as_labels,) = (option for option in options if "label_column" in option)
    assert_right(truth=abs(values - values[:, None]), **given, **as_labels)
    assert_right(np.c_[values, E], abs(values - values[:, None]), **given, **options[1])


def test_a_column_may_be_its_own_labels():
    model = saved("e.csv", pd.DataFrame(E, IDS).rename_axis("w"))
    truth = saved("x.csv", pd.DataFrame({"w": np.sort(IDS)}), index=False)
    assert_right(
        truth=abs(IDS - IDS[:, None]), embeddings=model, coordinates=truth, label_column="w"
    )


def test_row_numbers_in_a_file_of_one_array():
    given = {"embeddings": saved("e.npy", np.c_[COUNT, E]), "coordinates": XY}
    leave_out, keep, as_labels = remedies(refusal("row numbers", **given))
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
        {"hue_deg": 30 * COUNT, "saturation": XY[:, 1]},
        {"L": IDS, "a": XY[:, 0], "b": XY[:, 1]},
    ],
    ids=",".join,
)
def test_axes_of_whole_numbers_are_data(columns):
    frame = pd.DataFrame(columns, NAMES)
    for truth in (frame, saved("xy.csv", frame), saved("bare.csv", frame, index=False)):
        assert_right(truth=cdist(frame, frame), embeddings=E, coordinates=truth)


def test_a_number_that_may_be_an_axis_is_not_left_out_in_silence():
    truth = pd.DataFrame({"dot_number": CODES, "dot_size": XY[:, 0]})
    _, keep, _ = remedies(refusal("'dot_number'", embeddings=E, coordinates=truth))
    assert_right(truth=cdist(truth, truth), embeddings=E, coordinates=truth, **keep)
    assert_right(embeddings=EMBEDDINGS, coordinates=COORDINATES.assign(plate_number=CODES))


def test_named_features_may_be_whole_numbers():
    traits = pd.DataFrame(E[:, :4], columns=["mass", "beak", "wing", "tail"]).assign(legs=CODES)
    notes = assert_right(traits.to_numpy(), embeddings=traits, coordinates=XY)
    assert_right(E[:, :4], embeddings=traits, coordinates=XY, **remedies(notes)[0])
    helix = pd.DataFrame({"x": np.cos(COUNT), "y": np.sin(COUNT), "z": COUNT})
    assert_right(helix.to_numpy(), embeddings=helix, coordinates=XY)


def test_a_linear_code_rises_evenly_in_every_feature():
    code = np.outer(COUNT - 0.3, abs(E[0]))
    file = saved("e.csv", pd.DataFrame(code), header=False, index=False)
    assert_right(code, embeddings=file, coordinates=XY)


def test_features_may_be_headed_by_wavelengths():
    spectra = saved("e.csv", pd.DataFrame(E, NAMES, range(400, 700, 50)))
    assert_right(embeddings=spectra, coordinates=COORDINATES)


def test_the_distances_from_the_first_item_may_count_up():
    spiral = np.c_[np.cos(COUNT), np.sin(COUNT)] * (COUNT[:, None] - 1)
    truth = cdist(spiral, spiral).round(5)
    file = saved("d.csv", pd.DataFrame(truth), header=False, index=False)
    assert_right(truth=truth, embeddings=E, distance=file)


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
    assert_right(truth=abs(at - at[:, None]), embeddings=file, coordinates=[0, 1, 3])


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
    assert "taken for 'Genus apple'" in assert_right(embeddings=model, coordinates=truth)


def test_a_numeric_header_above_whole_numbers():
    counts = (E * 30).astype(int)
    model = saved("e.csv", pd.DataFrame(counts), index=False)
    assert "read as a header" in assert_right(counts, embeddings=model, coordinates=XY)
    truth = saved("x.csv", pd.DataFrame(IDS), index=False)
    refusal("headers or items", embeddings=model, coordinates=truth)
    refusal("header of numbers", embeddings=E, coordinates=truth)
    counts[0] = range(6)
    bare = saved("bare.csv", pd.DataFrame(counts), header=False, index=False)
    assert "read as an item" in assert_right(counts, embeddings=bare, coordinates=XY)
    narrow = saved("e.csv", pd.DataFrame(counts[:, :3]), index=False)
    refusal("headers or items", embeddings=narrow, coordinates=truth)


def test_items_in_columns_are_told_to_be_transposed():
    refusal("12 columns, transpose", embeddings=E, coordinates=saved("xy.mat", {"xy": XY.T}))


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
    (remedy,) = remedies(refusal("sphere", embeddings=E, coordinates=more))
    assert_right(truth=arcs, embeddings=E, coordinates=more, **remedy)
    refusal("swapped", embeddings=E, coordinates=places.set_axis(headings, axis=1))


def test_a_distance_given_as_vectors_is_noted():
    assert "looks like a distance" in aligned(embeddings=D, distance=D)[2]
    assert "looks like" not in aligned(embeddings=G, distance=D)[2]


def test_images_matched_by_position_are_said_to_be_in_natural_order(tmp_path):
    from semres.inputs.table import Labels
    from semres.measuring.alignment import align
    from semres.measuring.items import Items

    for names, is_noted in (
        (["1.png", "2.png", "10.png"], True),
        (["a.png", "b.png", "c.png"], False),
    ):
        notes = []
        images = Items("img", "images", 3, "", Labels(names, "the file names"))
        align(images, Items("d", "distance", 3, "", None), False, notes)
        assert ("alphabetical" in " ".join(notes)) == is_noted


def test_every_result_says_how_each_input_was_read(tmp_path):
    truth = saved("xy.csv", COORDINATES, sep=";", decimal=",", float_format="%.4f")
    result = measure(embeddings=saved("e.csv", EMBEDDINGS), coordinates=truth, n=2)
    sentences = [
        "Embeddings e.csv: 12 × 6 numbers; data in columns f0 to f5; labels from the column",
        "Coordinates xy.csv: 12 × 2 numbers; data in columns x, y; cells divided by semicolons; decimal commas",
        "Rows were matched by label",
    ]
    page = result.report(tmp_path / "r.html").read_text("utf-8")
    for text in (str(result), " ".join(json.loads(result.to_json())["notes"]), page):
        assert all(sentence in " ".join(text.split()) for sentence in sentences)
