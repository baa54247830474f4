"""calc, against NumPy."""

import random

import numpy as np
import pytest
from cubes import gaussian_noise, header, with_blanks, write
from programs import SERVICES, answer, error, made_on, running_service, written_fits

A = with_blanks(gaussian_noise(23, 17, 9, seed=1), seed=2)
B = with_blanks(gaussian_noise(23, 17, 9, seed=3), seed=4)


def random_expression(rng, depth):
    """Text with few parentheses, so that Python's own parser judges the precedence."""
    if depth == 0:
        return rng.choice(["a", "b", "x", "z", "2.0", "0.5", "1e-1", "3."])
    left, right = (random_expression(rng, rng.randrange(depth)) for _ in range(2))
    forms = ["{} + {}", "{} - {}", "{} * {}", "{}*-{}", "({} + {})", "{} / (2 + abs({}))"]
    forms += ["-abs({}) ** 2 + {}", "hypot({}, {})", "minimum({}, {})", "2. ** -abs({}) ** 2 * {}"]
    return rng.choice(forms).format(left, right)


def test_random_expressions_mean_what_they_do_in_python(tmp_path):
    z, _, x = np.indices(A.shape, dtype=float)
    names = {"a": A.astype(float), "b": B.astype(float), "x": x, "z": z}
    names |= {"abs": np.abs, "hypot": np.hypot, "minimum": np.minimum}
    inputs = [f"a={write(tmp_path / 'a.fits', A)}", f"b={write(tmp_path / 'b.fits', B)}"]
    rng = random.Random(1)
    with running_service(tmp_path, "--clients=2") as service:
        for _ in range(25):
            text = random_expression(rng, 6)
            got = written_fits(tmp_path / "o.fits", "calc", text, *inputs, *service.flags)[0].data
            wanted = np.broadcast_to(eval(text, names), A.shape)
            np.testing.assert_allclose(got, wanted, rtol=2e-5, atol=2e-4, err_msg=text)


@pytest.mark.parametrize("kind", SERVICES)
def test_inputs_line_up_by_coordinates(tmp_path, kind):
    a = with_blanks(gaussian_noise(90, 70, 130))
    b = with_blanks(gaussian_noise(100, 50, 120, seed=2), seed=3)
    plane = gaussian_noise(90, 70, 1, seed=4)[0]
    write(tmp_path / "a.fits", a)
    # It runs backward along x and z, starts ten rows up, and overhangs along x.
    turned = header(CDELT1=0.002, CRPIX1=94.0, CRPIX2=-6.0, CDELT3=-5e4, CRPIX3=119.0)
    write(tmp_path / "b.fits", b[::-1, :, ::-1], turned)
    write(tmp_path / "p.fits", plane, header("ra", "dec"))
    inputs = [f"{name}={tmp_path}/{name}.fits" for name in "abp"]
    text = "where(isnan(b), p, a - b) + y"
    got = made_on(kind, tmp_path / "o.fits", "calc", text, *inputs, "--box=1:,2:,3:")[0].data
    lined_up = np.full(a.shape, np.nan, np.float32)
    lined_up[:120, 10:60] = b[:, :, :90]
    rows = np.arange(70, dtype=np.float32)[:, None]
    wanted = np.where(np.isnan(lined_up), plane, a - lined_up) + rows
    np.testing.assert_array_equal(got, wanted[3:, 2:, 1:])


def test_comparisons_chain_and_numbers_are_folded_in_double_precision(tmp_path):
    cube = f"a={write(tmp_path / 'a.fits', A)}"
    got = written_fits(tmp_path / "o.fits", "calc", "(-1 < a <= 1) * (1e50 / 1e49)", cube)[0].data
    np.testing.assert_array_equal(got, 0 * A + 10 * ((A > -1) & (A <= 1)))


def test_the_widest_expression_within_the_limit_is_computed(tmp_path):
    text = "(a + 1)"
    for _ in range(5):
        text = f"where({text}, {text}, {text})"
    cube = f"a={write(tmp_path / 'a.fits', A)}"
    for kind in ("one", "emulated"):
        got = made_on(kind, tmp_path / "o.fits", "calc", f"{text} + {text}", cube)[0].data
        np.testing.assert_array_equal(got, 2 * (A + 1))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("-a $", "line 1, column 4"),
        ("a +", "line 1, column 4: it ends"),
        ("a +\n  * 2", "line 2, column 3: '*'"),
        ("a ^ 2", "column 3: '^' stands where an operator should be; a power is written **"),
        ("a > 0 and a < 1", "write &, | and ~"),
        ("a > 0 & a < 1", "column 11: & and | bind more tightly"),
        ("a \N{MINUS SIGN} 1", "column 3: this character is not ASCII"),
        ("2 * c", "column 5: no input is called c"),
        ("sin(a)", "no function sin"),
        ("hypot(a)", "hypot takes 2 values"),
        ("a * 1e40", "beyond the range of float32"),
        ("a * 1e-50", "beyond the range of float32"),
        ("(" * 101 + "a" + ")" * 101, "100 levels"),
        ("a" + "+a" * 1001, "1000 operations"),
        ("0<" + "(0<" * 30 + "a" + "<1)" * 30 + "<1", "1000 operations"),
        ("a" + " " * 65536, "65536 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_expression_is_refused_with_its_place(tmp_path, text, cause):
    cube = f"a={write(tmp_path / 'a.fits', A)}"
    assert cause in error(2, "calc", text, cube, "-o", tmp_path / "o.fits")
    assert not (tmp_path / "o.fits").exists()


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [([], "is needed"), (["c.fits"], "a=cube"), (["x=c.fits"], "'x'"), (["a=c", "a=d"], "two")],
)
def test_bad_inputs_are_refused(tmp_path, inputs, cause):
    assert cause in error(2, "calc", "1", *inputs, "-o", tmp_path / "o.fits")


def test_doubtful_units_and_beams_get_a_warning(tmp_path):
    def warnings(text, *options, **cards):
        a, b = write(tmp_path / "a.fits", A), write(tmp_path / "b.fits", B, header(**cards))
        words = (f"a={a}", f"b={b}", "-o", tmp_path / "o.fits", "--overwrite", *options)
        return " ".join(answer("calc", text, *words).get("warnings", []))

    assert warnings("where(a > 0, 2 * a - b, sqrt(a * b))", BUNIT="JY/BEAM") == ""
    assert "--out-unit" in warnings("a / b")
    assert warnings("a / b", "--out-unit", "") == ""
    assert "'mJy/beam'" in warnings("a - b", BUNIT="mJy/beam")
    assert "different beams" in warnings("a - b", BPA=90.0)
    assert "does not use b" in warnings("a")
    assert "more tightly" in warnings("a * ((a > 0) & b > 1)")


def test_other_files_take_the_first_ones_stokes_plane_if_they_have_one(tmp_path):
    both = write(tmp_path / "iq.fits", np.array([A, B]), header("ra", "dec", "freq", "stokes"))
    inputs = (f"a={both}", f"b={both}", f"c={write(tmp_path / 'c.fits', A)}", "--stokes=Q")
    got = written_fits(tmp_path / "o.fits", "calc", "--no-cache", "-a - b + c", *inputs)[0].data
    np.testing.assert_array_equal(got, -2 * B + A)


def test_history_has_the_commands_of_every_input_once(tmp_path):
    write(tmp_path / "c.fits", A)
    with running_service(tmp_path) as service:
        answer("smooth", "c.fits", "--hanning", "--as=soft", *service.flags)
        answer("contsub", "@soft", "--as=line", *service.flags)
        answer("convert", "@soft", "--to=K", "--as=warm", *service.flags)
        answer("calc", "a + b", "a=@line", "b=@warm", "--as=both", *service.flags)
        hdus = written_fits(tmp_path / "o.fits", "moment", "@both", *service.flags)
    commands = [
        card.split()[1] for card in hdus[0].header["HISTORY"] if card.startswith("teravox ")
    ]
    assert commands == ["smooth", "contsub", "convert", "calc", "moment"]
