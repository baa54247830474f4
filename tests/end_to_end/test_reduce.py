"""Reductions along one or two axes, against NumPy. They have no command, so these use the wire."""

import numpy as np
import pytest
from cubes import gaussian_noise, with_blanks, write
from programs import SERVICES
from wire_calls import Error, connection_to, messages, service_of_kind

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

AXES = [(0,), (1,), (2,), (1, 0), (0, 2), (1, 2)]
PERCENTILES = [50, 0, 100, 12.3, 99.9]
PART = np.s_[3:40, 1:12, 2:19]
Request = messages.ReduceRequest


def small_cube():
    """Has ties, a large offset in some rows, and a blank plane across each axis."""
    voxels = gaussian_noise(21, 13, 44)
    voxels[:, ::3] = np.round(2 * voxels[:, ::3])
    voxels[:, 7:9] += 1e6
    voxels[5] = voxels[:, 4] = voxels[:, :, 6] = np.nan
    voxels[8, 8, 8] = np.inf
    return with_blanks(voxels)


@pytest.fixture(scope="module")
def cubes(tmp_path_factory):
    labels = np.random.default_rng(3).integers(0, 3, (44, 13, 21)).astype(np.int16)
    labels[30:] = 0
    # Three clients cut the wide cube along y, and a streamed one's planes do not fit a client.
    wide = with_blanks(gaussian_noise(640, 560, 3))
    wide[1] = np.nan
    made = {"small": small_cube(), "labels": labels, "flat": labels[0], "wide": wide}
    made["deep"] = with_blanks(gaussian_noise(19, 3, 4500))
    folder = tmp_path_factory.mktemp("reduce")
    for name, voxels in made.items():
        write(folder / f"{name}.fits", voxels)
    as_doubles = {
        name: np.where(np.isfinite(v), v, np.nan).astype(float) for name, v in made.items()
    }
    return folder, as_doubles


@pytest.fixture(scope="module", params=SERVICES)
def reduced(request, cubes):
    with service_of_kind(request.param, cubes[0]) as url_file, connection_to(url_file) as service:

        def call(name, statistic, axes, part=None, cube=None, **fields):
            box = [{"low": {"value": s.start}, "high": {"value": s.stop}} for s in part or ()]
            cube = {"path": f"{name}.fits".encode(), "box": box[::-1]} | (cube or {})
            parts = []
            asked = Request(cube=cube, statistic=statistic, axes=axes, **fields)
            reply = service.call(asked, on_part=parts.append).reply
            assert reply.unit == "Jy/beam"
            assert max(map(len, parts)) < 4e6
            values = b"".join(messages.ReducePart.FromString(part).values for part in parts)
            each = [len(asked.percentiles)] if asked.percentiles else []
            return np.frombuffer(values, "<f8").reshape([*reply.shape[::-1], *each])

        call.kind = request.param
        yield call


def sorted_groups(voxels, axes):
    """Each group's values along the last axis, with its blanks last."""
    moved = np.moveaxis(voxels, [2 - axis for axis in axes], range(-len(axes), 0))
    return np.sort(moved.reshape(*moved.shape[: -len(axes)], -1))


def percentiles_of(groups, percentiles):
    """np.nanpercentile takes one group at a time, so those of equal count go together here."""
    counts = np.isfinite(groups).sum(axis=-1)
    found = np.full((*counts.shape, len(percentiles)), np.nan)
    for count in np.unique(counts[counts > 0]):
        found[counts == count] = np.percentile(groups[counts == count, :count], percentiles, -1).T
    return found


def check_ranks(ask, voxels, axes, percentiles=PERCENTILES):
    groups = sorted_groups(voxels, axes)
    wanted = percentiles_of(groups, percentiles)
    np.testing.assert_array_equal(ask("PERCENTILES", percentiles=percentiles), wanted)
    # Distances are float32, from a median that is held as the sum of two of those.
    median = percentiles_of(groups, [50])
    nearest = median.astype(np.float32)
    distances = abs(groups.astype(np.float32) - nearest - (median - nearest).astype(np.float32))
    mad = ask("MAD")
    np.testing.assert_array_equal(
        mad, percentiles_of(np.sort(distances.astype(float)), [50])[..., 0]
    )
    exact = percentiles_of(np.sort(abs(groups - median)), [50])[..., 0]
    np.testing.assert_allclose(mad, exact, rtol=1.2e-7)


def check_folds(ask, voxels, axes):
    along = tuple(2 - axis for axis in axes)
    count = np.isfinite(voxels).sum(axis=along)
    np.testing.assert_array_equal(ask("COUNT"), count)
    for name, function in {"SUM": np.nansum, "MEAN": np.nanmean, "STD": np.nanstd}.items():
        wanted = np.where(count > 0, function(voxels, axis=along), np.nan)
        # A mean near 1e6 is known to 1e-10, which bounds the error of a spread near 1.
        np.testing.assert_allclose(ask(name), wanted, rtol=1e-10, atol=1e-13, err_msg=name)
    for name, sign in {"MINIMUM": -1, "MAXIMUM": 1}.items():
        np.testing.assert_array_equal(ask(name), sign * np.nanmax(sign * voxels, axis=along))
        if len(axes) == 1:
            first = np.nan_to_num(sign * voxels, nan=-np.inf).argmax(axis=along[0])
            np.testing.assert_array_equal(ask(f"PLACE_OF_{name}"), np.where(count, first, np.nan))


def check_all(reduced, name, voxels, axes, **choice):
    def ask(statistic, **fields):
        return reduced(name, statistic, axes, **choice, **fields)

    check_folds(ask, voxels, axes)
    check_ranks(ask, voxels, axes)


@pytest.mark.parametrize("axes", AXES)
def test_every_statistic_of_a_box(reduced, cubes, axes):
    check_all(reduced, "small", cubes[1]["small"][PART], axes, part=PART)


@pytest.mark.parametrize("axes", AXES)
def test_a_mask_and_a_region_leave_voxels_out(reduced, cubes, axes):
    y, x = np.indices((13, 21))
    inside = (np.hypot(x - 9, y - 6) < 5.3) & (cubes[1]["labels"] == 2)
    cube = {"mask": b"labels.fits", "source": 2, "region": b"image; circle(10, 7, 5.3)"}
    check_all(reduced, "small", np.where(inside, cubes[1]["small"], np.nan), axes, cube=cube)


def test_a_flat_mask_serves_every_channel(reduced, cubes):
    voxels = np.where(cubes[1]["flat"] != 0, cubes[1]["small"], np.nan)
    check_all(reduced, "small", voxels, (2,), cube={"mask": b"flat.fits"})


def test_a_box_of_one_voxel(reduced, cubes):
    part = np.s_[20:21, 2:3, 3:4]
    check_all(reduced, "small", cubes[1]["small"][part], (2,), part=part)


@pytest.mark.parametrize(("name", "axes"), [("deep", (2,)), ("deep", (1, 2)), ("wide", (0, 1))])
def test_large_groups(reduced, cubes, name, axes):
    check_all(reduced, name, cubes[1][name], axes)


def test_a_large_result_comes_in_parts(reduced, cubes):
    if reduced.kind == "emulated":
        pytest.skip("the emulator takes long to run a thread for each pixel")
    voxels = cubes[1]["wide"]
    np.testing.assert_array_equal(reduced("wide", "MAXIMUM", [2]), np.nanmax(voxels, axis=0))
    found = reduced("wide", "PERCENTILES", [2], percentiles=[0, 50])
    np.testing.assert_array_equal(found, percentiles_of(sorted_groups(voxels, [2]), [0, 50]))


def test_moments_keep_their_digits_far_from_zero(reduced, cubes):
    voxels = np.where(cubes[1]["labels"] != 0, cubes[1]["small"], np.nan)[PART]
    steps = 1e5 * np.arange(len(voxels)) ** 1.25
    positions, widths = 230e9 + steps, np.gradient(steps)
    offsets = (positions - 230e9).astype(np.longdouble)[:, None, None]
    weights = np.nan_to_num(voxels).astype(np.longdouble) * widths[:, None, None]
    total = weights.sum(axis=0)
    mean = (weights * offsets).sum(axis=0) / total
    variance = (weights * (offsets - mean) ** 2).sum(axis=0) / total

    def moment(order):
        fields = {"order": order, "positions": positions, "widths": widths}
        return reduced("small", "MOMENT", [2], PART, {"mask": b"labels.fits"}, moment=fields)

    has_values = np.isfinite(voxels).any(axis=0)
    np.testing.assert_allclose(moment(0), np.where(has_values, total, np.nan), rtol=1e-11)
    np.testing.assert_allclose(moment(1) - 230e9, mean, rtol=1e-11, atol=1e-4)
    np.testing.assert_allclose(moment(2), variance, rtol=1e-10)
    assert (variance < 0).any()


def test_moments_are_blank_where_the_weights_cancel(reduced, cubes):
    part = np.s_[0:2, 0:13, 0:21]
    first, second = cubes[1]["labels"][part]
    fields = {"positions": [3, 10], "widths": [1, -1]}
    found = [
        reduced("labels", "MOMENT", [2], part, moment=fields | {"order": order})
        for order in range(3)
    ]
    np.testing.assert_array_equal(found[0], first - second)
    np.testing.assert_array_equal(np.isnan(found[1]), first == second)
    np.testing.assert_array_equal(np.isnan(found[2]), first == second)
    assert not found[2][(first != 0) & (second == 0)].any()


def test_malformed_requests_are_refused(reduced):
    ones = [1.0] * 44
    moment = {"positions": ones, "widths": ones}
    for statistic, axes, fields, cause in [
        ("SUM", [], {}, "one or two axes"),
        ("SUM", [0, 1, 2], {}, "one or two axes"),
        ("SUM", [1, 1], {}, "must differ"),
        ("SUM", [3], {}, "0 to 2"),
        (99, [0], {}, "does not know"),
        ("PLACE_OF_MAXIMUM", [0, 1], {}, "along one axis"),
        ("MEAN", [0], {"percentiles": [50]}, "only the statistic PERCENTILES"),
        ("MEAN", [2], {"moment": moment}, "only the statistic MOMENT"),
        ("PERCENTILES", [0], {}, "is empty"),
        ("PERCENTILES", [0], {"percentiles": [100.5]}, "from 0 to 100"),
        ("PERCENTILES", [0], {"percentiles": [np.nan]}, "from 0 to 100"),
        ("PERCENTILES", [0], {"percentiles": [50] * 1002}, "1001 at the most"),
        ("MOMENT", [1], {"moment": moment}, "along z only"),
        ("MOMENT", [1, 2], {"moment": moment}, "along z only"),
        ("MOMENT", [2], {"moment": moment | {"order": 3}}, "0, 1 or 2"),
        ("MOMENT", [2], {"moment": moment | {"widths": ones[1:]}}, "43 widths"),
        ("MOMENT", [2], {"moment": moment | {"positions": [np.inf, *ones[1:]]}}, "must be finite"),
        ("MOMENT", [2], {"moment": moment | {"widths": [*ones[1:], np.nan]}}, "must be finite"),
    ]:
        with pytest.raises(Error, match=cause):
            reduced("small", statistic, axes, **fields)
