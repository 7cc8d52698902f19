"""Installs with the build tools of this environment, so that no package index is needed."""

import os
import shutil
import subprocess
import sys

import pytest
from programs import IRIS, PATIENCE, ROOT


def run(*command):
    subprocess.run(command, check=True, timeout=PATIENCE)


@pytest.fixture
def checkout(folder):
    """The files that a clone would have."""
    made = shutil.ignore_patterns("v1", "__pycache__", ".*_cache")
    shutil.copytree(ROOT / "client/python", folder / "checkout/client/python", ignore=made)
    shutil.copytree(ROOT / "proto", folder / "checkout/proto")
    return folder / "checkout"


def wheel_by_way_of_a_source_distribution(checkout):
    run(sys.executable, "-m", "build", "-nx", "--outdir=dist", checkout / "client/python")
    return next((checkout.parent / "dist").glob("*.whl"))


def git_url(checkout):
    git = ["git", "-C", checkout, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for step in ["init"], ["add", "."], ["commit", "--message=All"]:
        run(*git, *step)
    return f"git+file://{checkout}#subdirectory=client/python"


@pytest.mark.parametrize("source", [wheel_by_way_of_a_source_distribution, git_url])
def test_it_installs_and_trains(server, folder, checkout, python, source):
    flags = ["--no-index", "--no-deps", "--no-build-isolation", "--target=site"]
    run(sys.executable, "-m", "pip", "install", *flags, source(checkout))
    shutil.rmtree(checkout)
    assert {each.name.partition("-")[0] for each in (folder / "site").iterdir()} == {"somd"}
    assert (folder / "site/somd/py.typed").exists()
    program = f"import somd; print(somd.v1.__file__, somd.Client().train('{IRIS}').info.rows)"
    user = python(program, env={**os.environ, "PYTHONPATH": str(folder / "site")})
    assert user.communicate(timeout=PATIENCE)[0] == f"{folder}/site/somd/v1/__init__.py 150\n"
