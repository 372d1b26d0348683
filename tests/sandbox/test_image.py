"""The guest image's life in the cache. Two tests really build; the others copy a built image."""

import os
import shutil
import sys
import time
import zlib

import pytest

from pot_engine.errors import PotError
from pot_engine.sandbox import Sandbox, build, ensure_guest
from pot_engine.sandbox import image as images
from pot_engine.settings import Settings

ASK = "print(Sandbox(Settings(cache=sys.argv[1])).run('result = 6 * 7').nodes[-1].value)"
DAY = 24 * 3600


@pytest.fixture
def settings(tmp_path):
    return Settings(cache=tmp_path / "café cache")


@pytest.fixture
def quick_builds(image, monkeypatch):
    monkeypatch.setattr(build, "_run_builder", lambda scratch, _: shutil.copy(image, scratch / "image"))


def contents(settings):
    return sorted(path.suffix for path in (settings.cache / "guest").iterdir() if path.suffix != ".lock")


def test_after_an_interrupted_build_two_processes_share_one(settings, host, children, ended, until):
    first = host(ASK, settings.cache)
    assert first.stderr.readline().startswith("Building the sandbox")
    until(lambda: list(settings.cache.glob("guest/scratch-*/empty")))
    builders = children(first.pid)
    builders[0].parent().kill()
    until(lambda: all(map(ended, builders)))
    assert contents(settings) == [""]

    pair = [host(ASK, settings.cache, env={**os.environ, "PATH": ""}) for _ in range(2)]
    answers, progress = zip(*(process.communicate(timeout=900) for process in pair), strict=True)
    assert answers == ("42\n", "42\n")
    assert sorted(lines.split()[0] for lines in progress) == ["Building", "Waiting"]
    assert "".join(progress).count("Building") == 1
    assert contents(settings) == [".image"]


def test_a_build_that_fails_says_why_and_leaves_nothing(settings, monkeypatch):
    sources = images.read_sources() | {"app.py": b"raise ValueError('broken source')"}
    monkeypatch.setattr(images, "read_sources", lambda: sources)
    with pytest.raises(PotError, match=r"could not be built: .*broken source"):
        ensure_guest(settings, print)
    assert contents(settings) == []


def flip_a_bit(data):
    middle = len(data) // 2
    return data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]


def for_another_machine(data):
    """Its checksum is right, so it is wasmtime that must refuse it."""
    system = (
        b"-pc-windows-" if sys.platform == "win32" else b"-apple-" if sys.platform == "darwin" else b"-linux-"
    )
    code = data[:-4].replace(system, system.upper())
    assert code != data[:-4]
    return code + zlib.crc32(code).to_bytes(4, "little")


@pytest.mark.parametrize("damage", [flip_a_bit, for_another_machine, lambda data: data[:9999], lambda _: b""])
def test_a_damaged_image_is_rebuilt(settings, quick_builds, value, damage):
    path = ensure_guest(settings, print)
    sound = path.read_bytes()
    path.write_bytes(damage(sound))
    progress = []
    with Sandbox(settings, progress.append) as sandbox:
        sandbox.start()
        assert value(sandbox.run("result = 6 * 7")) == 42
    assert "Building it again" in progress[0]
    assert zlib.adler32(path.read_bytes()) == zlib.adler32(sound)


def test_an_installer_rebuilds_only_a_damaged_image(settings, quick_builds, capsys):
    path = ensure_guest(settings)
    assert capsys.readouterr().err.startswith("Building the sandbox")
    assert ensure_guest(settings) == path
    assert capsys.readouterr() == ("", "")
    path.write_bytes(flip_a_bit(path.read_bytes()))
    ensure_guest(settings)
    assert "damaged" in capsys.readouterr().err


def test_changed_sources_get_an_image_of_their_own(settings, quick_builds, monkeypatch):
    old, sources = ensure_guest(settings, print), images.read_sources()
    sources["pot_engine/runtime/unit.py"] += b"\n"
    monkeypatch.setattr(images, "read_sources", lambda: sources)
    assert ensure_guest(settings, print) != old
    assert old.exists()


@pytest.mark.parametrize(
    ("unused", "kept"),
    [([60, 120, 180, 240, 3000], 5), ([60, DAY, 2 * DAY, 3 * DAY], 3), ([DAY, 40 * DAY], 1)],
)
def test_pruning_keeps_what_is_in_use(tmp_path, unused, kept):
    for rank, seconds in enumerate(unused):
        (tmp_path / f"{rank}.image").touch()
        os.utime(tmp_path / f"{rank}.image", (time.time() - seconds,) * 2)
    build.prune(tmp_path)
    assert sorted(int(path.stem) for path in tmp_path.iterdir()) == list(range(kept))


def test_using_an_image_saves_it_from_pruning(settings, quick_builds):
    path = ensure_guest(settings, print)
    os.utime(path, (time.time() - 40 * DAY, time.time() - 40 * DAY))
    images.find_image(settings, None)
    build.prune(path.parent)
    assert path.exists()


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX permissions")
def test_the_cache_is_private(settings, quick_builds):
    folder = ensure_guest(settings, print).parent
    assert folder.stat().st_mode & 0o777 == 0o700
    folder.chmod(0o777)
    with pytest.raises(PotError, match="other users can write"):
        ensure_guest(settings)


def test_without_a_cache_nothing_runs(settings):
    settings.cache.write_text("a file, not a folder")
    with Sandbox(settings) as sandbox:
        sandbox.start()
        failure = sandbox.run("result = 1")
    assert failure.kind == "sandbox"
    assert "Set POT_CACHE" in failure.message
