"""Series of cubes: their order, their steps in each kind of command, and what a service keeps."""

from pathlib import Path

import numpy as np
import pytest
from cubes import gaussian_noise, header, with_beams, write
from other_formats import as_casa, as_hdf5
from PIL import Image
from programs import answer, error, running_service, written_fits

STEPS = np.stack([gaussian_noise(30, 20, 10, seed=step) + 3 * step for step in range(4)])


def in_one_file(path, steps=STEPS, **cards):
    usual = {"CTYPE4": "TIME", "CUNIT4": "h", "CRVAL4": 7.0, "CDELT4": 0.5, "CRPIX4": 1.0}
    return write(path, steps, header(**usual | cards))


def in_files(folder, cards_of_each, steps=STEPS):
    for number, (voxels, cards) in enumerate(zip(steps, cards_of_each, strict=True), 8):
        write(folder / f"t{number}.fits", voxels, header(**cards))
    return folder / "t*.fits"


def means(series, *flags):
    return [step["mean"] for step in answer("stats", series, "--per-time", *flags)["steps"]]


def assert_order(series, order, times):
    assert answer("info", series)["times"] == pytest.approx(times, abs=1e-4)
    assert means(series) == pytest.approx(STEPS[order].mean(axis=(1, 2, 3), dtype=float))


@pytest.mark.parametrize(
    ("key", "values", "times"),
    [
        (
            "DATE-OBS",
            ["2024-03-01", "2024-02-28T23:59:59.5", "2024-03-01 00:01", "2024-02-29T00:00:00Z"],
            [0, 0.5, 86400.5, 86460.5],
        ),
        ("DATE-OBS", ["03/01/99", "31/12/98", "04/01/99", "01/01/99"], [0, 86400, 259200, 345600]),
        ("MJD-OBS", [60000.5, 60000.0, 60001.0, 60000.25], [0, 21600, 43200, 86400]),
    ],
)
def test_files_are_in_order_of_their_dates(tmp_path, key, values, times):
    assert_order(in_files(tmp_path, [{key: value} for value in values]), [1, 3, 0, 2], times)


def test_a_date_that_all_share_gives_way(tmp_path):
    same = {"DATE-OBS": "2024-03-01T10:00:00"}
    own_axis = [
        same | {"CTYPE4": "TIME", "CUNIT4": "min", "CRVAL4": time} for time in (2.0, 0.0, 5.0, 1.0)
    ]
    assert_order(in_files(tmp_path, own_axis), [1, 3, 0, 2], [0, 60, 120, 300])
    series = in_files(tmp_path, [same] * 4)
    assert_order(series, [0, 1, 2, 3], [0, 1, 2, 3])
    assert "order of their names" in answer("info", series)["warnings"][0]


def test_an_axis_that_runs_backward(tmp_path):
    assert_order(in_one_file(tmp_path / "c.fits", CDELT4=-0.5), [3, 2, 1, 0], [0, 1800, 3600, 5400])


def test_other_formats_make_series(tmp_path):
    in_files(tmp_path, [{"DATE-OBS": f"2024-03-0{day}T00:00:00"} for day in (3, 1, 4, 2)])
    for twin in list(tmp_path.glob("t*.fits")):
        as_casa(twin, twin.with_suffix(".image"))
    assert_order(tmp_path / "t*.image", [1, 3, 0, 2], 86400 * np.arange(4))
    in_hdf5 = as_hdf5(in_one_file(tmp_path / "c.fits"), tmp_path / "c.h5", chunks=(3, 4, 8, 8))
    assert_order(in_hdf5, [0, 1, 2, 3], [0, 1800, 3600, 5400])


def test_a_step_is_not_taken_for_a_stokes_plane(tmp_path):
    cards = header("ra", "dec", "freq", "stokes", CTYPE5="TIME", CDELT5=1.0, BMAJ=None, BMIN=None)
    path = with_beams(
        write(tmp_path / "c.fits", np.stack([STEPS, -STEPS], axis=1), cards), np.arange(20, 30), 9
    )
    assert answer("stats", path, "--time=3", "--stokes=Q")["min"] == -STEPS[3].max()
    assert answer("info", path, "--time=3")["beam"]["varies"]
    # The first release chose along a fourth axis so.
    assert answer("stats", in_one_file(tmp_path / "d.fits"), "--stokes=2")["max"] == STEPS[2].max()


def test_other_inputs_follow_the_step(tmp_path):
    series, masks = (
        in_files(tmp_path, [{}] * 4),
        in_one_file(tmp_path / "masks.fits", np.float32(STEPS > 5)),
    )
    still = write(tmp_path / "still.fits", STEPS[0])
    inputs = (f"a={series}", f"b={masks}", f"c={still}")
    got = written_fits(tmp_path / "out.fits", "calc", "a * b + c", *inputs, "--time=2")
    np.testing.assert_array_equal(got[0].data, STEPS[2] * (STEPS[2] > 5) + STEPS[0])
    steps = answer("stats", series, "--per-time", "--mask", masks, "--clients=3")["steps"]
    assert [step["count"] for step in steps] == (STEPS > 5).sum(axis=(1, 2, 3)).tolist()
    short = in_one_file(tmp_path / "short.fits", STEPS[:2])
    assert "steps 0 to 1" in error(1, "stats", series, "--time=2", "--mask", short)
    assert "not a series" in error(1, "stats", still, "--time=1")


def test_a_service_keeps_what_fits_and_nothing_for_a_light_curve(tmp_path):
    series = in_files(tmp_path, [{}] * 4)
    with running_service(tmp_path, "--clients=2") as service:
        curve = answer("stats", series, "--per-time", "--box=3:4,5:6,7:8", *service.flags)
        assert [step["mean"] for step in curve["steps"]] == STEPS[:, 7, 5, 3].tolist()
        assert curve["bytes_read"] == 4 * 4
        assert answer("status", *service.flags)["cubes"] == []
        read = [
            answer("stats", series, f"--time={step}", *service.flags)["bytes_read"]
            for step in (0, 1, 0, 1)
        ]
        assert min(read[:2]) >= STEPS[0].nbytes
        assert read[2:] == [0, 0]
        answer("smooth", series, "--time=3", "--width-z=3", "--as=soft", *service.flags)
        assert "derived cube" in error(2, "stats", "@soft", "--time=1", *service.flags)
        answer("close", series, *service.flags)
        assert [cube["name"] for cube in answer("status", *service.flags)["cubes"]] == ["@soft"]


def test_streamed_steps_do_not_use_up_the_descriptors(tmp_path):
    path = in_one_file(tmp_path / "c.fits", np.zeros((120, 4, 4, 4), np.float32))
    with running_service(tmp_path, "--storage=streamed", "--clients=1") as service:
        assert (
            len(answer("render", path, "--times=:", "--size=16x16", *service.flags)["frame_ms"])
            == 120
        )
        assert len(list(Path(f"/proc/{service.pid}/fd").iterdir())) < 100


def test_one_look_holds_a_source_that_brightens(tmp_path):
    steps = np.stack([STEPS[0]] * 7)
    steps[:, 5, 10, 15] = 10 * np.arange(1, 8)
    series = in_one_file(tmp_path / "c.fits", steps)
    for mode in ("mip", "tf"):
        look = answer(
            "render",
            series,
            "--times=2:",
            f"--mode={mode}",
            "--size=99x99",
            "-o",
            tmp_path / f"{mode}%d.png",
        )
        assert look["range"][1] == 70
    assert sorted(one.stem for one in tmp_path.glob("mip*")) == [
        f"mip{step}" for step in range(2, 7)
    ]
    answer("render", series, "--times=:", "--size=99x99", "-o", tmp_path / "all.gif")
    assert Image.open(tmp_path / "all.gif").n_frames == 7
    assert "0:7" in error(1, "render", series, "--times=3:9", "-o", tmp_path / "f%d.png")


def test_a_step_with_nothing_in_it_does_not_spoil_the_look(tmp_path):
    flags = ("--times=:", "--size=32x32")
    wanted = answer("render", in_one_file(tmp_path / "c.fits", STEPS[:2] / 100), *flags)["range"]
    steps = np.stack([0 * STEPS[0], STEPS[0] / 100, np.nan * STEPS[0], STEPS[1] / 100])
    assert answer("render", in_one_file(tmp_path / "d.fits", steps), *flags)["range"] == wanted


@pytest.mark.parametrize("names", [("0.125", "0.25", "0.5", "1.0"), ("1.1", "1.2", "1.10", "1.20")])
def test_names_with_points_in_their_numbers(tmp_path, names):
    for name, voxels in zip(names, STEPS, strict=True):
        write(tmp_path / f"t{name}.fits", voxels)
    assert_order(tmp_path / "t*.fits", [0, 1, 2, 3], [0, 1, 2, 3])


def test_dates_of_both_kinds(tmp_path):
    dates = [
        {"MJD-OBS": 60001.0},
        {"DATE-OBS": "2023-02-25T00:00:00"},
        {"MJD-OBS": 60003.0},
        {"DATE-OBS": "2023-02-25T12:00:00"},
    ]
    assert_order(in_files(tmp_path, dates), [1, 3, 0, 2], [0, 43200, 86400, 259200])


@pytest.mark.parametrize("cards", [{"DATE-OBS": "2024-03-01T10:00:00"}, {"MJDREF": 60000.0}])
@pytest.mark.parametrize("hours", [0.5, -0.5])
def test_an_exported_step_has_its_own_date(tmp_path, cards, hours):
    series = in_one_file(tmp_path / "c.fits", CDELT4=hours, **cards)
    for step in (0, 1, 3):
        answer("export", series, f"--time={step}", "-o", tmp_path / f"e{step}.fits")
    assert answer("info", tmp_path / "e*.fits")["times"] == pytest.approx([0, 1800, 5400], abs=1e-3)


def test_series_of_other_dates_are_paired_with_a_warning(tmp_path):
    first, later = (
        in_one_file(tmp_path / f"{day}.fits", **{"MJD-OBS": day}) for day in (60000, 60001)
    )
    assert answer("stats", first, "--time=1", "--mask", first)["warnings"] == []
    assert "dates differ" in answer("stats", first, "--time=1", "--mask", later)["warnings"][0]


def test_contours_follow_the_step(tmp_path):
    series = in_files(tmp_path, [{}] * 4)

    def pixels(contours):
        flags = ("--time=2", "--box=:,:,3:4", "--levels=6", "--overwrite")
        answer("plot", series, *flags, "--contours", contours, "-o", tmp_path / "map.png")
        return Image.open(tmp_path / "map.png").tobytes()

    assert pixels(series) == pixels(tmp_path / "t10.fits") != pixels(tmp_path / "t8.fits")
