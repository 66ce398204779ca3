"""Other systems, each through a stand-in on Linux."""

import errno
import fcntl
import os
import stat
import subprocess
import sys
import types
from pathlib import Path

import click.core
import pytest
from conftest import FACE, PROGRAM, STRANGERS, TEST

import facerec
from facerec import files
from facerec.cli import app, command, formats
from facerec.model.storage import archive
from facerec.parallel import cores

WINDOWS = types.SimpleNamespace(platform="win32", stdout=sys.stdout)


def failing(code):
    def fail(*_, **__):
        raise OSError(code, os.strerror(code))

    return fail


def test_the_model_itself_is_never_locked_and_its_folder_is_synced(cli, own_model, monkeypatch):
    """On SMB, a locked file cannot be read."""
    locked, synced = [], []
    monkeypatch.setattr(fcntl, "flock", lambda file, _: locked.append(os.path.samefile(file.name, own_model)))
    monkeypatch.setattr(os, "fsync", lambda number: synced.append(stat.S_ISDIR(os.fstat(number).st_mode)))
    cli.ok("rename", own_model, "s5", "Ann")
    assert (locked, synced, os.listdir()) == ([False], [False, True], [own_model.name])


def test_a_drive_without_locks_or_permissions(cli, own_model, monkeypatch):
    monkeypatch.setattr(fcntl, "flock", failing(errno.ENOLCK))
    monkeypatch.setattr(os, "chmod", failing(errno.EPERM))
    cli.ok("add", own_model, STRANGERS / "s34")
    assert (facerec.load(own_model).names[-1], os.listdir()) == ("s34", [own_model.name])


def test_windows_waits_for_its_lock_and_keeps_no_model_open(own_model, monkeypatch):
    tries = []

    def locking(*_):
        tries.append(1)
        if len(tries) < 3:
            failing(errno.EDEADLOCK)()

    monkeypatch.setitem(sys.modules, "msvcrt", types.SimpleNamespace(locking=locking, LK_LOCK=1))
    for module in (files, archive):
        monkeypatch.setattr(module, "sys", WINDOWS)
    model = facerec.load(own_model)
    assert str(own_model) not in [os.path.realpath(link) for link in Path("/proc/self/fd").iterdir()]
    facerec.save(facerec.rename(model, "s5", "Ann"), own_model)
    assert (len(tries), facerec.load(own_model).names[0], len(model.gallery.faces)) == (3, "Ann", 70)


def test_windows_expands_wildcards(cli, capfd, monkeypatch):
    monkeypatch.setattr(click.core, "os", types.SimpleNamespace(**{**vars(os), "name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["facerec", "detect", str(TEST / "s5/*.pgm")])
    assert app.run() == 0
    assert len(capfd.readouterr().out.splitlines()) == 4


def test_a_closed_pipe_on_windows_is_quiet(cli, monkeypatch):
    monkeypatch.setattr(command, "sys", WINDOWS)
    monkeypatch.setattr(command, "_discard_output", lambda: None)
    monkeypatch.setitem(formats.FORMATS, "csv", failing(errno.EINVAL))
    outcome = cli("detect", FACE)
    assert (outcome.status, outcome.err) == (141, "")


@pytest.mark.parametrize(
    ("limits", "expected"),
    [
        ({"cpu.max": "max 100000"}, None),
        ({"cpu.max": "150000 100000"}, 2),
        ({"a/cpu.max": "50000 100000", "a/b/cpu.max": "max 100000"}, 1),
        ({"cpu/cpu.cfs_quota_us": "300000", "cpu/cpu.cfs_period_us": "100000"}, 3),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, None),
    ],
)
def test_a_containers_quota(tmp_path, monkeypatch, limits, expected):
    for name, text in {"own": "0::/a/b\n", **limits}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(cores, "CGROUPS", str(tmp_path))
    monkeypatch.setattr(cores, "OWN_CGROUP", str(tmp_path / "own"))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64))
    assert cores.usable_cores() == (expected or 64)


def test_plots_ignore_a_notebooks_backend_and_the_users_style(model, tmp_path):
    (tmp_path / "matplotlibrc").write_text("text.usetex: True\nfont.family: Nonesuch\n")
    environment = os.environ | {"MPLBACKEND": "inline"}
    done = subprocess.run(
        [*PROGRAM, "inspect", model, "-o", "out", "-q"], cwd=tmp_path, env=environment, capture_output=True
    )
    assert (done.returncode, done.stderr, (tmp_path / "out/gallery.png").exists()) == (0, b"", True)
