"""The manual's notebook runs, and its widget works in JupyterLab in a real browser."""

import io
import json
import os
import re
import secrets
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import nbformat
import numpy as np
import pytest
from cubes import write
from galaxies import CLOUDS, VOXELS
from nbclient import NotebookClient
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from programs import BUILD, wait_until

ROOT = Path(__file__).parent.parent.parent
SIZE = (480, 320)
CELLS = [
    "import teravox; cube = teravox.open('c.fits'); "
    f"view = cube.view(azimuth=0, elevation=0, size={SIZE}); view",
    "print('state', [view.azimuth, view.elevation, view.zoom, view.threshold, *view.pixel]); "
    "view.azimuth = view.threshold = 0",
]


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(BUILD / "python"))
    for name in ("HOME", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "home"))


def test_the_manuals_notebook_runs(tmp_path):
    notebook = nbformat.read(ROOT / "docs/guide/python.ipynb", as_version=4)
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])
    ]
    assert any("<caption" in data.get("text/html", "") for data in shown)
    assert any("application/vnd.jupyter.widget-view+json" in data for data in shown)
    assert (tmp_path / "velocity.fits").exists()


@contextmanager
def jupyter_lab(folder):
    """Yields the address of a JupyterLab on loopback, which asks nothing of any other host."""
    token = secrets.token_hex(16)
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        f"--IdentityProvider.token={token}",
    ]
    options += ["--LabApp.news_url=", "--LabApp.extension_manager=readonly"]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    with subprocess.Popen([sys.executable, "-m", "jupyterlab", *options], cwd=folder) as lab:
        try:
            wait_until(
                lambda: any(path.stat().st_size for path in folder.glob("home/jpserver-*.json")),
                120,
            )
            port = json.loads(next(folder.glob("home/jpserver-*.json")).read_text())["port"]
            yield f"http://127.0.0.1:{port}/doc/tree/view.ipynb?token={token}"
        finally:
            lab.terminate()


def settled_picture(page):
    expect(page.locator(".teravox-view")).to_have_attribute("aria-busy", "false")
    expect(page.locator(".teravox-view [role=status]")).to_contain_text("Drag to turn")
    return np.asarray(
        Image.open(io.BytesIO(page.locator(".teravox-view canvas").screenshot())).convert("RGB"),
        int,
    )


def place_of(cloud, azimuth_deg):
    """Where a voxel is drawn, from the top left, for a camera at no elevation."""
    nz, ny, nx = VOXELS.shape
    x, y, z = np.subtract(cloud, [(nx - 1) / 2, (ny - 1) / 2, (nz - 1) / 2]) * [1, 1, nx / nz]
    scale, angle = SIZE[1] / np.sqrt(2 * nx**2 + ny**2), np.radians(azimuth_deg)
    return SIZE[0] / 2 + scale * (x * np.cos(angle) - z * np.sin(angle)), SIZE[1] / 2 - scale * y


def brightest_place(picture):
    """The middle of the yellow that only the brighter cloud's core reaches."""
    rows, columns = np.nonzero((picture[..., 1] > 200) & (picture[..., 2] < 180))
    return np.median(columns), np.median(rows)


def test_the_widget_in_a_browser(tmp_path):
    write(tmp_path / "c.fits", VOXELS)
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python"}}
    cells = [nbformat.v4.new_code_cell(source) for source in CELLS]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "view.ipynb")
    expect.set_options(timeout=60_000)
    with jupyter_lab(tmp_path) as address, sync_playwright() as playwright:
        # The browser can resolve no name, so it reaches nothing but loopback.
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline)
        page = browser.new_page(viewport={"width": 1000, "height": 1100})
        page.set_default_timeout(60_000)
        page.goto(address)
        expect(page.get_by_role("contentinfo")).to_contain_text("| Idle")
        page.locator(".jp-Cell .cm-content").first.click()
        page.keyboard.press("Shift+Enter")
        first = settled_picture(page)
        assert brightest_place(first) == pytest.approx(place_of(CLOUDS[0], 0), abs=4)

        box = page.locator(".teravox-view canvas").bounding_box()
        page.mouse.move(box["x"] + 100, box["y"] + 100)
        page.mouse.down()
        page.mouse.move(box["x"] + 325, box["y"] + 100, steps=15)
        page.mouse.up()
        assert brightest_place(settled_picture(page)) == pytest.approx(
            place_of(CLOUDS[0], 90), abs=4
        )

        page.mouse.click(*np.add((box["x"], box["y"]), place_of(CLOUDS[1], 90)))
        expect(page.locator(".teravox-view svg")).to_contain_text("Jy / beam at pixel")
        assert page.locator(".teravox-view .spectrum").get_attribute("d").count("V") == len(VOXELS)

        def lit():
            return (np.ptp(settled_picture(page)[..., ::2], axis=2) > 40).sum()

        before = lit()
        page.mouse.wheel(0, -200)
        expect(page.locator(".teravox-view")).to_have_attribute("aria-busy", "true")
        zoomed = lit()
        page.locator(".teravox-view input").press("End")
        assert lit() < before < zoomed / 1.5
        if picture := os.environ.get("TERAVOX_SCREENSHOT"):
            page.screenshot(path=picture)

        page.locator(".jp-Cell .cm-content").nth(1).click()
        page.keyboard.press("Shift+Enter")
        state = page.locator(".jp-OutputArea-output", has_text=re.compile(r"^state")).inner_text()
        azimuth, elevation, zoom, threshold, *pixel = json.loads(state.removeprefix("state"))
        assert (azimuth, elevation, zoom) == pytest.approx((90, 0, np.sqrt(2)))
        assert threshold > 0.1 and pixel == pytest.approx(CLOUDS[1][:2], abs=1.5)
        left = SIZE[0] / 2 + zoom * (place_of(CLOUDS[0], 0)[0] - SIZE[0] / 2)
        wait_until(lambda: abs(brightest_place(settled_picture(page))[0] - left) < 6)
