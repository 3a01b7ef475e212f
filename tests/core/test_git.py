import subprocess

from ax_tui.core import git


def test_blobs_stay_in_step_past_what_is_missing_or_not_text(tmp_path):
    (tmp_path / "d").mkdir()
    (tmp_path / "d/bad").write_bytes(b"\xff\n")
    (tmp_path / "a b").write_bytes("é\nx blob 1\n".encode())
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    git.run(str(tmp_path), "add", ".")
    tree = git.run(str(tmp_path), "write-tree").strip()
    names = [f"{tree}:{path}" for path in ("d/bad", "gone", "d", "x\ny", "a b")]
    assert list(git.blobs(str(tmp_path), names)) == ["\ufffd\n", "", "", "", "é\nx blob 1\n"]
