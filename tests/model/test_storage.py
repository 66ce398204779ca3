import contextlib
import io
import json
import os
import pickle
import resource
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from conftest import FACE, PROGRAM, ROOT, STRANGERS, TRAIN
from hypothesis import given
from hypothesis import strategies as st

import facerec

SMALL = ROOT / "tests/fixtures/format-1/hog.npz"


@pytest.fixture(scope="module", params=[1, 2], ids="format-{}".format)
def small(request, tmp_path_factory):
    if request.param == 1:
        return SMALL
    facerec.save(facerec.load(SMALL), path := tmp_path_factory.mktemp("models") / "small.npz")
    return path


def altered(path, source=SMALL, **changes):
    arrays = {**np.load(source), **changes}
    np.savez(path, **{name: array for name, array in arrays.items() if array is not None})
    return path


def used_or_refused(path):
    with contextlib.suppress(facerec.FacerecError):
        model = facerec.load(path)
        assert next(facerec.classify(model, FACE)).status in ("match", "unknown", "no_face")
        assert next(facerec.reconstruct(model, FACE)).status in ("face", "no_face")


def test_files_that_are_no_model(cli, model):
    Path("cut.npz").write_bytes(model.read_bytes()[:9000])
    np.savez("other.npz", weights=np.zeros(3))
    os.mkfifo("pipe.npz")
    for path in ("cut.npz", "other.npz", "absent.npz", "pipe.npz", ".", FACE):
        cli("classify", path, FACE).refused(path)
    cli("classify", altered("new.npz", format_version=np.array(3)), FACE).refused("new.npz", "Upgrade")


def test_a_flipped_bit_is_noticed(cli):
    content = bytearray(SMALL.read_bytes())
    content[content.index(np.load(SMALL)["feature_axes"].tobytes()[:64]) + 40] ^= 1
    Path("m.npz").write_bytes(content)
    cli("classify", "m.npz", FACE).refused("m.npz is damaged")


def test_pickles_are_never_loaded(cli):
    class Trap:
        def __reduce__(self):
            return os.mkdir, ("sprung",)

    cli("classify", altered("m.npz", names=np.array([Trap()] * 3)), FACE).refused("m.npz")
    assert not Path("sprung").exists()


@pytest.mark.parametrize("real_zeros", [0, 200_000_000])
def test_a_small_file_that_claims_huge_arrays_is_refused_under_a_memory_cap(tmp_path, real_zeros):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "|u1", "fortran_order": False, "shape": (real_zeros or 10**12,)}
    )
    with zipfile.ZipFile(altered(tmp_path / "m.npz", gallery=None), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("gallery.npy", header.getvalue() + bytes(real_zeros))
    done = subprocess.run(
        [*PROGRAM, "classify", tmp_path / "m.npz", FACE],
        capture_output=True,
        text=True,
        timeout=60,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30)),
    )
    assert done.returncode == 1
    assert "claims" in done.stderr


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "color", "lbp", "whole", "detect"]),
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=6,
)


@given(st.data(), values)
def test_any_setting_is_used_or_refused(tmp_path, small, data, value):
    settings = json.loads(np.load(small)["settings"].item())
    settings[data.draw(st.sampled_from(sorted(settings)))] = value
    used_or_refused(altered(tmp_path / "m.npz", small, settings=np.array(json.dumps(settings))))


@given(st.data())
def test_any_array_is_used_or_refused(tmp_path, small, data):
    stored = np.load(small)
    name = data.draw(st.sampled_from(stored.files))
    array = np.atleast_1d(stored[name])
    odd = [None, array[:0], array[1:], array[..., 1:], array[None], array.T, np.zeros(array.shape, int), np.array("x")]
    odd += [np.full(array.shape, value) for value in (np.nan, -1, -1.0, 0.0, 10**9)]
    used_or_refused(altered(tmp_path / "m.npz", small, **{name: data.draw(st.sampled_from(odd))}))


def test_a_loaded_model_can_be_saved_and_pickled_whole(model, tmp_path):
    facerec.save(pickle.loads(pickle.dumps(facerec.load(model))), tmp_path / "again.npz")
    assert (tmp_path / "again.npz").read_bytes() == model.read_bytes()


def test_a_change_keeps_permissions_and_links(cli, own_model):
    own_model.chmod(0o600)
    os.symlink(own_model, "link.npz")
    cli.ok("rename", "link.npz", "s5", "Ann")
    assert "Ann" in facerec.load(own_model).names
    assert own_model.stat().st_mode & 0o777 == 0o600


def changes(path):
    return [["train", STRANGERS, "-o", path], ["add", path, STRANGERS], ["remove", path, "s5"]]


KILLED_WHILE_WRITING = """
import os, numpy as np
write = np.lib.format.write_array
def write_then_die(file, array, **options):
    write(file, array, **options)
    if array.ndim == 3:
        os.kill(os.getpid(), 9)
np.lib.format.write_array = write_then_die
from facerec.__main__ import main
main()
"""


@pytest.mark.parametrize("which", range(3))
def test_being_killed_leaves_the_old_model(cli, own_model, which):
    before = own_model.read_bytes()
    assert (
        subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, *changes(own_model)[which]]).returncode
        == -signal.SIGKILL
    )
    assert own_model.read_bytes() == before
    cli.ok("remove", own_model, "s5")
    assert os.listdir() == [own_model.name]  # the half-written file, with its faces, is gone too


@pytest.mark.parametrize("which", range(3))
def test_a_full_disk_leaves_the_old_model(own_model, which):
    before = own_model.read_bytes()
    done = subprocess.run(
        [*PROGRAM, *changes(own_model)[which]],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
    )
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith(f"Error: cannot write {own_model}")
    assert own_model.read_bytes() == before
    assert os.listdir(own_model.parent) == [own_model.name]


def test_an_unwritable_place_gets_a_plain_message(cli):
    Path("file").touch()
    cli("train", TRAIN, "-o", "file/m.npz").refused("cannot write file/m.npz")
    cli("train", TRAIN, "-o", os.devnull).refused("ordinary file")


def test_adds_at_the_same_time_lose_no_one(own_model):
    running = [subprocess.Popen([*PROGRAM, "add", own_model, folder]) for folder in STRANGERS.iterdir()]
    assert [process.wait() for process in running] == [0, 0, 0]
    assert {"s34", "s35", "s40"} < set(facerec.load(own_model).names)


def test_settings_may_be_any_kind_of_whole_number(tmp_path):
    facerec.save(facerec.train(TRAIN, components=np.int64(5), k=True).model, tmp_path / "m.npz")
    assert next(facerec.classify(facerec.load(tmp_path / "m.npz"), FACE)).nearest == "s11"
