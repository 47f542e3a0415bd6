import errno
import os
import shutil
import subprocess
import sys

import pytest

from confmat import InputError
from confmat.report.saving import save
from tests.core.report.running import CATS, report

COMMAND = [sys.executable, "-m", "confmat_tui", "report"]


def hello(file):
    file.write("héllo\n")


def test_the_format_follows_the_name(tmp_path):
    assert report(CATS, "-o", tmp_path / "out.MD") == (0, "", "")
    assert (tmp_path / "out.MD").read_text().startswith("## ")


def test_permissions_are_the_usual_ones_or_the_replaced_files(tmp_path):
    (tmp_path / "usual").touch()
    (tmp_path / "old").touch(0o600)
    for name in ("new", "old"):
        save(tmp_path / name, hello, [])
    modes = {path.name: path.stat().st_mode & 0o777 for path in tmp_path.iterdir()}
    assert modes == {"usual": modes["usual"], "new": modes["usual"], "old": 0o600}


@pytest.mark.parametrize(("number", "words"), [(errno.ENOSPC, "disk is full"), (errno.EROFS, "read-only")])
def test_a_failed_write_leaves_the_old_file(number, words, tmp_path):
    def fail(file):
        file.write("half")
        raise OSError(number, os.strerror(number))

    (path := tmp_path / "out").write_text("old")
    with pytest.raises(InputError, match=words):
        save(path, fail, [])
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
@pytest.mark.parametrize("as_folder", [False, True])
def test_an_input_is_never_replaced(link, as_folder, tmp_path):
    (folder := tmp_path / "parts").mkdir()
    source = target = shutil.copy(CATS, folder)
    if link:
        link(source, target := tmp_path / "alias.csv")
    result = report(folder if as_folder else source, "-o", target)
    assert result.status == 2
    assert "input" in result.err
    assert (folder / "cats.csv").read_bytes() == CATS.read_bytes()


def test_nothing_is_added_to_an_input_folder(tmp_path):
    with pytest.raises(InputError, match="folder of input"):
        save(tmp_path / "report.csv", hello, [str(tmp_path)])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("name", "words"), [("no/such.txt", "does not exist"), (".", "folder"), ("x" * 300, "long")])
def test_a_bad_place_is_refused_before_the_input_is_read(name, words, tmp_path):
    result = report(tmp_path / "absent.csv", "-o", tmp_path / name)
    assert result.status == 2
    assert words in result.err


def test_a_link_is_written_through(tmp_path):
    (tmp_path / "link").symlink_to("real")
    save(tmp_path / "link", hello, [])
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text(encoding="utf-8") == "héllo\n"


def test_an_open_descriptor_is_appended_to(tmp_path):
    (log := tmp_path / "log").write_text("before\n")
    with log.open("a") as file:
        save(f"/dev/fd/{file.fileno()}", hello, [])
    assert log.read_text(encoding="utf-8") == "before\nhéllo\n"


def test_a_file_on_standard_input_is_an_input(tmp_path):
    shutil.copy(CATS, path := tmp_path / "cats.csv")
    with path.open() as file:
        assert subprocess.run([*COMMAND, "-o", path], stdin=file, capture_output=True).returncode == 2
    assert path.read_bytes() == CATS.read_bytes()


def test_a_closed_pipe_does_not_hide_a_failed_requirement():
    reading, writing = os.pipe()
    os.close(reading)
    result = subprocess.run([*COMMAND, CATS, "--require", "f1>=0.9"], stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)
    assert (result.returncode, result.stderr) == (1, "confmat: FAILED f1>=0.9: F1 is 0.749.\n")
