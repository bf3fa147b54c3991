import json
import os
import subprocess

import pytest


class Program:
    """Runs heddle in the test's own folder, and holds every run to the rules on its streams."""

    def __init__(self, path):
        self.path = path

    def __call__(self, *arguments, status=0, **environment):
        result = subprocess.run(
            [self.path, *map(str, arguments)],
            capture_output=True,
            text=True,
            errors="replace",
            env=os.environ | environment,
            timeout=300,
            check=False,
        )
        assert result.returncode == status, result.stdout + result.stderr
        return result

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def refuses(self, *arguments, status=2, **environment):
        """The message of a run that must fail and change no file."""
        before = files_here()
        result = self(*arguments, status=status, **environment)
        assert files_here() == before
        assert 1 <= len(result.stderr.splitlines()) <= 2
        assert result.stdout == ""
        return result.stderr


def files_here():
    found = {}
    for folder, _, names in os.walk("."):
        found[folder] = None
        for name in names:
            status = os.lstat(os.path.join(folder, name))
            found[folder, name] = status.st_ino, status.st_size, status.st_mtime_ns
    return found


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("HEDDLE_DEVICE", raising=False)


@pytest.fixture
def heddle():
    return Program(os.environ["HEDDLE_PROGRAM"])


@pytest.fixture
def wrong_heddle():
    """The program with ops that write zeros."""
    return Program(os.environ["HEDDLE_WRONG_PROGRAM"])


@pytest.fixture
def gpu(heddle):
    """The id of a CUDA or OpenCL device."""
    ids = [device["id"] for device in heddle.json("devices") if ":" in device["id"]]
    if not ids:
        assert "opencl" not in os.environ.get("HEDDLE_TEST_REQUIRE", "")
        pytest.skip("no CUDA or OpenCL device")
    return ids[0]
