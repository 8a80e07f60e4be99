"""What a save does with the files that it finds."""

import errno
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import rfopt
from rfopt.report.folder import MANIFEST, write_folder

OUT = Path("out")


def save(text, *names, inputs=()):
    write_folder(OUT, dict.fromkeys(names, text), inputs)


def texts():
    return {path.name: path.read_text() for path in OUT.glob("[!.]*")}


def test_only_unchanged_files_are_replaced_or_deleted(caplog):
    save("one", "a.txt", "b.txt", "c.txt", "d.txt")
    for name in ("a.txt", "c.txt", "e.txt", "notes.txt", "a.previous.txt"):
        (OUT / name).write_text(f"my {name}")
    save("two", "a.txt", "b.txt", "e.txt")
    assert texts() == dict.fromkeys(["a.txt", "b.txt", "e.txt"], "two") | {
        "a.previous.txt": "my a.previous.txt",
        "a.previous-2.txt": "my a.txt",
        "c.previous.txt": "my c.txt",
        "e.previous.txt": "my e.txt",
        "notes.txt": "my notes.txt",
    }
    assert "a.txt as a.previous-2.txt" in caplog.text


@pytest.mark.parametrize("manifest", [None, "", "[]", '{"run": {"../x": 1}, "separate": 3}'])
def test_a_run_with_no_usable_manifest_is_kept_whole_under_other_names(manifest):
    old = '{"format": 1}'
    save(old, "result.json", "match.png")
    (OUT / MANIFEST).unlink()
    if manifest is not None:
        (OUT / MANIFEST).write_text(manifest)
    save("new", "inspect.json")
    assert texts() == {"inspect.json": "new", "result.previous.json": old, "match.previous.png": old}


def test_an_edited_spec_and_an_input_stay_where_they_are():
    save("one", "spec.yaml", "matched.s1p")
    (OUT / "spec.yaml").write_text("mine")
    for text in ("two", "three"):
        save(text, "spec.yaml", inputs=[OUT / "matched.s1p"])
    assert texts() == {"spec.yaml": "mine", "spec-2.yaml": "three", "matched.s1p": "one"}


@pytest.mark.parametrize("failing_move", range(7))
def test_a_locked_file_leaves_the_folder_as_it_was(monkeypatch, failing_move):
    save("one", "a.txt", "b.txt", "c.txt")
    (OUT / "a.txt").write_text("mine")
    earlier, replace, moves = texts(), Path.replace, iter(range(100))

    def failing(source, target):
        if next(moves) == failing_move:
            raise PermissionError(errno.EACCES, "Permission denied", source)
        replace(source, target)

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises(rfopt.InputError, match="Permission denied"):
        save("two", "a.txt", "b.txt")
    assert texts() == earlier


def test_runs_at_once_take_turns():
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: save(str(n), "a.txt", "b.txt", f"{n}.txt"), range(16)))
    (last,) = set(texts().values())
    assert set(texts()) == {"a.txt", "b.txt", f"{last}.txt"}


def test_an_animation_and_a_run_spare_each_other_and_the_users_file(monkeypatch):
    result = rfopt.fit("line", [1, 2, 3], [2, 4, 7])
    result.save(OUT, plots=False)
    (OUT / "path.gif").write_text("mine")
    for content in (b"first", b"second"):
        monkeypatch.setattr(type(result), "_animation", lambda *_, content=content: content)
        result.animate(OUT / "path.gif")
    saved = texts()
    result.save(OUT, plots=False)
    assert texts() == saved
    assert (saved["path.gif"], saved["path.previous.gif"], len(saved)) == ("second", "mine", 3)
