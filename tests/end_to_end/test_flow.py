"""Streamlines and pathlines, against exact flows, and on every kind of service."""

import numpy as np
import pytest
from cubes import gaussian_noise, header, write
from programs import SERVICES, answer, error, running_service
from scipy.ndimage import gaussian_filter

SHAPE = np.array([70, 40, 36])
PLACES = np.indices(SHAPE[::-1], dtype=float)[::-1]
MIDDLE = (SHAPE - 1) / 2
SPIN = np.array([0.05, 0.03, 0.04])


def flow_files(folder, components, **cards):
    return [
        write(folder / f"v{axis}.fits", np.float32(one), header(**cards))
        for axis, one in zip("xyz", components, strict=True)
    ]


def seed_file(folder, seeds):
    np.savetxt(folder / "seeds.csv", seeds, delimiter=",", header="x,y,z", comments="")
    return ("--seeds", folder / "seeds.csv")


def spinning():
    return np.cross(SPIN, PLACES - MIDDLE.reshape(3, 1, 1, 1), axisb=0, axisc=0)


def spun(seeds, time):
    """Rodrigues' formula."""
    arms, axis, angle = seeds - MIDDLE, SPIN / np.linalg.norm(SPIN), np.linalg.norm(SPIN) * time
    along = np.outer(arms @ axis, axis)
    return MIDDLE + along + (arms - along) * np.cos(angle) + np.cross(axis, arms) * np.sin(angle)


def ends(traced):
    return np.array([line["end"] for line in traced["lines"]])


def rows(path):
    return np.loadtxt(path, delimiter=",", skiprows=1)


@pytest.mark.parametrize("step", [(), ("--dt=0.7",), ("--dt=9",)], ids=["chosen", "short", "long"])
@pytest.mark.parametrize("pathlines", [(), ("--pathlines", "--time=3")], ids=["steady", "unsteady"])
def test_every_service_gives_the_same_bytes(tmp_path, step, pathlines):
    eddies = [gaussian_filter(gaussian_noise(*SHAPE, seed=seed), 1) for seed in range(3)]
    steps = np.stack(
        [spinning() * (1 + time / 4) + np.roll(eddies, time, axis=0) for time in range(4)], axis=1
    )
    steps[0, :, 20:22, 25:27, 30:40] = np.nan
    cubes = flow_files(tmp_path, steps, CTYPE4="TIME", CDELT4=25.0)
    seeds = seed_file(tmp_path, np.random.default_rng(1).uniform(8, SHAPE - 9, (150, 3)))
    written = {}
    for kind, (options, env) in SERVICES.items():
        path = tmp_path / f"{kind}.csv"
        traced = answer(
            "trace",
            *cubes,
            *seeds,
            "--duration=-70",
            *step,
            *pathlines,
            "-o",
            path,
            *options,
            env=env,
        )
        written[kind] = (path.read_bytes(), traced["lines"])
    assert {line["stopped"] for line in traced["lines"]} == {"duration", "edge", "blank"}
    assert [kind for kind, result in written.items() if result != written["one"]] == []


def test_a_long_line_far_from_voxel_0_keeps_its_digits(tmp_path):
    along = np.full((1, 2, 300_000), 1e-3)
    cubes = flow_files(tmp_path, [along, 0 * along, 0 * along])
    traced = answer(
        "trace", *cubes, *seed_file(tmp_path, [[299_000.25, 1, 0]]), "--duration=20000", "--dt=0.1"
    )
    assert traced["lines"] == [
        {
            "end": pytest.approx([299_020.25, 1, 0], abs=0.01),
            "time": 20000,
            "points": 200_001,
            "stopped": "duration",
        }
    ]


@pytest.mark.parametrize("scale", [1e-20, 1, 1e20])
def test_chosen_steps_are_accurate_at_any_speed_and_near_a_point_of_rest(tmp_path, scale):
    seeds = MIDDLE + np.array([[0.01, 0, 0], [0.5, 0.2, 0], [9, -4, 3]])
    cubes = flow_files(tmp_path, scale * spinning())
    traced = answer("trace", *cubes, *seed_file(tmp_path, seeds), f"--duration={300 / scale}")
    assert np.linalg.norm(ends(traced) - spun(seeds, 300), axis=1).max() < 0.01


def test_a_chosen_step_moves_less_than_a_voxel_where_the_flow_leaps(tmp_path):
    along = np.where(PLACES[0] % 9 < 5, 1e-3, 1e3)
    cubes = flow_files(tmp_path, [along, 0 * along, 0 * along])
    traced = answer(
        "trace",
        *cubes,
        *seed_file(tmp_path, [[0.3, 5, 5]]),
        "--duration=1e6",
        "-o",
        tmp_path / "lines.csv",
    )
    moves = np.diff(rows(tmp_path / "lines.csv")[:, 2])
    assert traced["lines"][0]["stopped"] == "edge"
    assert 0 < moves.min() <= moves.max() < 1
    assert moves.sum() > 68


def test_only_the_flow_bricks_on_the_way_are_read(tmp_path):
    ones = np.ones((64, 128, 256))
    cubes = flow_files(tmp_path, [ones, 0 * ones, 0 * ones])
    seeds = seed_file(tmp_path, [[1, 40, 40], [2, 41, 41]])
    traced = answer("trace", *cubes, *seeds, "--duration=90", "--storage=streamed", "--clients=1")
    assert ends(traced) == pytest.approx(np.array([[91, 40, 40], [92, 41, 41]]))
    assert traced["bytes_read"] == 3 * 3 * (33 * 17 * 17) * 4


def test_a_box_and_derived_cubes(tmp_path):
    cubes, seeds = (
        flow_files(tmp_path, spinning()),
        MIDDLE + np.array([[3, 0, 0], [0, 14, 0], [30, 0, 0]]),
    )
    with running_service(tmp_path, "--clients=3") as service:
        answer("calc", "a * 1", f"a={cubes[1]}", "--on-demand", "--as=vy", *service.flags)
        words = (
            cubes[0],
            "@vy",
            cubes[2],
            *seed_file(tmp_path, seeds),
            "--box=25:45,:,:",
            "--duration=90",
        )
        traced = answer("trace", *words, *service.flags)
    assert [line["stopped"] for line in traced["lines"]] == ["duration", "edge", "edge"]
    assert ends(traced)[[0, 2]] == pytest.approx(np.array([spun(seeds, 90)[0], seeds[2]]), abs=1e-3)
    assert 43 < ends(traced)[1, 0] <= 44 or 25 <= ends(traced)[1, 0] < 26


@pytest.mark.parametrize("step", [(), ("--dt=0.3",), ("--dt=7",)])
def test_pathlines_end_with_their_series(tmp_path, step):
    """The speed along x is the time."""
    along = np.arange(5.0).reshape(5, 1, 1, 1) * np.ones((2, 3, 20))
    cubes = flow_files(tmp_path, [along, 0 * along, 0 * along], CTYPE4="TIME", CDELT4=1.0)
    words = ("trace", *cubes, *seed_file(tmp_path, [[9, 1, 1]]), "--pathlines", *step)
    for start, duration, time in ((0, 9, 4), (1, 2.5, 2.5), (3, -9, -3), (4, 1, 0)):
        (line,) = answer(*words, f"--time={start}", f"--duration={duration}")["lines"]
        assert (line["time"], line["stopped"]) == (time, "duration" if time == duration else "edge")
        assert line["end"] == pytest.approx(
            [9 + ((start + time) ** 2 - start**2) / 2, 1, 1], abs=1e-4
        )


def test_what_cannot_be_traced_says_why(tmp_path):
    cubes, seeds = flow_files(tmp_path, spinning(), BUNIT="km/s"), seed_file(tmp_path, [MIDDLE + 3])
    words = ("trace", *cubes, *seeds, "--duration=50")
    assert "taken as voxels" in answer(*words)["warnings"][0]
    assert "three series" in error(1, *words, "--pathlines")
    assert "over 10000000 steps" in error(2, *words, "--dt=1e-9")
    assert "--max-points" in error(1, *words, "--max-points=9", "-o", tmp_path / "lines.ply")
    assert not (tmp_path / "lines.ply").exists()
    seeds[1].write_text("x,y,z\n1,2,3\n4,,6\n")
    assert "row 1, column 'y'" in error(1, *words)
    seeds[1].write_text("x,y,z\n1,2,3\n,,\n4,5,6\n,,\n")
    with_gaps = answer(*words)
    assert (len(with_gaps["lines"]), "there are 2" in with_gaps["warnings"][0]) == (2, True)
    seed_file(tmp_path, [MIDDLE])
    write(cubes[2], np.float32(spinning()[2]), header(CRPIX1=9.0))
    assert "not on the grid" in error(1, *words)
