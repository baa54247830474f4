"""A service on several emulated cards: their memory, their faults, and cards passed over."""

import os
import subprocess

import numpy as np
import pytest
from cubes import gaussian_noise, write
from programs import (
    EMULATED_SERVER,
    ON_EMULATED_GPU,
    answer,
    error,
    running_service,
    written_fits,
)


def on_cards(folder, cards, fault="", options=(), **how):
    settings = {"TERAVOX_EMULATED_CARDS": str(cards), "TERAVOX_EMULATED_FAULT": str(fault)}
    return running_service(
        folder, *options, program=EMULATED_SERVER, env=os.environ | settings, **how
    )


def test_each_card_gets_a_client(tmp_path):
    with on_cards(tmp_path, 4) as service:
        status = answer("status", *service.flags)
    assert (status["backend"], status["clients"]) == ("cuda", 4)
    assert [f"GPU {n}" in str(one) for n, one in enumerate(status["devices"])] == [True] * 4


def test_a_cube_keeps_its_working_memory_from_the_next(tmp_path):
    """The card has 1,074 MB. Both cubes fit beside the second's eighth, but not the first's."""
    with on_cards(tmp_path, 1, options=["--storage=resident"]) as service:
        answer("make-noise", "--shape=1000,1000,200", "--as=first", *service.flags)
        second = ("make-noise", "--shape=1000,1000,50", "--as=second", *service.flags)
        assert "on GPU 0" in error(1, *second)
        answer("close", "@first", *service.flags)
        assert answer(*second)["bytes"] == 200e6


@pytest.mark.parametrize("ranks", [0, 3])
def test_a_fault_that_lasts_ends_the_job_and_says_why(tmp_path, ranks):
    write(tmp_path / "c.fits", gaussian_noise(20, 20, 20))
    fault = tmp_path / "fault"
    with on_cards(tmp_path, 2, fault, ranks=ranks, stderr=subprocess.PIPE, text=True) as service:
        assert answer("median", "c.fits", *service.flags)["count"] == 8000
        fault.touch()
        message = error(3, "median", "c.fits", *service.flags)
        log = service.communicate(timeout=60)[1]
    for cause in ("client 1", "GPU 1", "ECC"):
        assert cause in message
        assert cause in log.split("teravox-server: ")[1]
    assert service.returncode == 3
    assert not (tmp_path / "run.url").exists()


@pytest.mark.parametrize(("fault", "cause"), [("old-driver", "CUDA 11.4"), ("busy", "busy")])
def test_auto_says_why_it_passes_over_a_card(tmp_path, fault, cause):
    words = ("stats", write(tmp_path / "c.fits", gaussian_noise(9, 9, 9)))
    env = ON_EMULATED_GPU | {"TERAVOX_EMULATED_FAULT": fault}
    stats = answer(*words, env=env)
    assert stats["backend"] == "cpu"
    assert [cause in warning for warning in stats["warnings"]] == [True]
    assert answer(*words, "--backend=cpu", env=env)["warnings"] == []
    assert cause in error(1, *words, "--backend=cuda", env=env)

    with on_cards(tmp_path, 1, fault, stderr=subprocess.PIPE, text=True) as service:
        answer("shutdown", *service.flags)
        assert cause in service.communicate(timeout=60)[1]


def test_noise_is_the_same_on_any_clients(tmp_path):
    def exported(service):
        made = answer("make-noise", "--shape=50,40,30", *service.flags)
        assert (made["name"], made["shape"], made["bytes"]) == ("@noise", [50, 40, 30], 240_000)
        assert "--overwrite" in error(1, "make-noise", *service.flags)
        assert "--shape" in error(2, "make-noise", "--shape=9,9,2000000", "--as=x", *service.flags)
        assert answer("info", "@noise", "--rest-freq=1e9", *service.flags)["rest_freq"] == 1e9
        return written_fits(tmp_path / "n.fits", "export", "@noise", *service.flags)[0]

    with running_service(tmp_path, "--backend=cpu") as service:
        image = exported(service)
    with on_cards(tmp_path, 3) as service:
        assert np.array_equal(exported(service).data, image.data)
    assert "make-noise" in str(image.header["HISTORY"])
    assert (image.data.mean(), image.data.std()) == pytest.approx((0, 1), abs=0.02)
    assert abs(np.corrcoef(image.data.ravel()[1:], image.data.ravel()[:-1])[0, 1]) < 0.02
