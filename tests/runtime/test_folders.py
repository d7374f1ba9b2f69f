import json
import os
import signal
from pathlib import Path

import pytest

from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.folders import MANIFEST, write_file, write_folder
from tests.processes import contents, files_limited_to

ABOUT = {"versions": {"strategiclasso": "0"}}


@pytest.fixture
def earlier(tmp_path):
    write_folder(tmp_path, {"a.csv": "old", "b.png": b"old"}, ABOUT)
    return contents(tmp_path)


def on_second_move(monkeypatch, action):
    moves, replace = [], Path.replace

    def moved(path, target):
        moves.append(target)
        replace(path, target)
        if len(moves) == 2:
            action()

    monkeypatch.setattr(Path, "replace", moved)


def test_a_result_replaces_the_earlier_one_and_nothing_else(tmp_path, earlier):
    (tmp_path / "notes.txt").write_text("mine")
    write_folder(tmp_path, {"a.csv": "λ"}, ABOUT)
    now = contents(tmp_path)
    listed = ABOUT | {"complete": True, "files": ["a.csv"]}
    assert json.loads(now.pop(MANIFEST)).items() >= listed.items()
    assert now == {"a.csv": "λ".encode(), "notes.txt": b"mine"}


@pytest.mark.parametrize("name", ["a.csv", MANIFEST])
def test_a_file_of_the_users_own_is_never_overwritten(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(InputError, match="would be overwritten"):
        write_folder(tmp_path, {"a.csv": "new"}, ABOUT)
    assert contents(tmp_path) == {name: b"{}"}


def test_a_file_in_place_of_the_folder_is_refused(tmp_path):
    (tmp_path / "out").touch()
    with pytest.raises(InputError, match="is not a folder"):
        write_folder(tmp_path / "out/deeper", {"a.csv": "new"}, ABOUT)


def test_a_full_disk_leaves_the_earlier_result_whole(tmp_path, earlier):
    with files_limited_to(1000), pytest.raises(InputError, match="cannot write results"):
        write_folder(tmp_path, {"a.csv": "new", "b.png": bytes(2000)}, ABOUT)
    with files_limited_to(1000), pytest.raises(OSError):
        write_file(tmp_path / "a.csv", "x" * 2000)
    assert contents(tmp_path) == earlier


def test_ctrl_c_waits_until_every_file_is_in_place(tmp_path, earlier, monkeypatch):
    on_second_move(monkeypatch, lambda: signal.raise_signal(signal.SIGINT))
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # ignored in a background job
    with pytest.raises(KeyboardInterrupt):
        write_folder(tmp_path, {"a.csv": "new", "c.tex": "new"}, ABOUT)
    signal.signal(signal.SIGINT, usual)
    now = contents(tmp_path)
    assert json.loads(now.pop(MANIFEST))["complete"]
    assert now == {"a.csv": b"new", "c.tex": b"new"}


def test_a_save_that_dies_among_its_moves_says_so_and_can_be_done_again(tmp_path, monkeypatch):
    def die():
        raise SystemExit

    files = {"a.csv": "new", "c.tex": "new"}
    on_second_move(monkeypatch, die)
    with pytest.raises(SystemExit):
        write_folder(tmp_path, files, ABOUT)
    assert not json.loads((tmp_path / MANIFEST).read_text())["complete"]
    write_folder(tmp_path, files, ABOUT)
    assert set(contents(tmp_path)) == {MANIFEST, *files}


def test_an_input_or_an_edited_file_outlives_the_result_that_it_came_from(tmp_path, earlier):
    (tmp_path / "b.png").write_bytes(b"edited")
    for name in ("a.csv", "b.png"):
        with pytest.raises(InputError, match="would be overwritten"):
            write_folder(tmp_path, {name: "new"}, ABOUT, [tmp_path / "a.csv"])
    write_folder(tmp_path, {"c.csv": "new"}, ABOUT, [tmp_path / "a.csv"])
    assert contents(tmp_path).items() >= {"a.csv": b"old", "b.png": b"edited"}.items()


def test_without_digests_a_file_younger_than_its_manifest_counts_as_edited(tmp_path, earlier):
    (tmp_path / MANIFEST).write_text(json.dumps(ABOUT | {"files": ["a.csv", "b.png"]}))
    later = (tmp_path / MANIFEST).stat().st_mtime + 60
    os.utime(tmp_path / "a.csv", (later, later))
    write_folder(tmp_path, {"c.csv": "new"}, ABOUT)
    assert set(contents(tmp_path)) == {MANIFEST, "a.csv", "c.csv"}
