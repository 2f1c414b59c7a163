"""A command that is stopped leaves the old output or the new one, and nothing else.

However it ends, its status is not that of a failed gate.
"""

import os
import signal
import subprocess
import sys

import pytest

import cantelli as ct
from cantelli.cli import main

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends signals")

ROWS = b"1.5,2,x\n2.5,7,y\n4.5,3,x\n0.5,1,y\n" * 3
SUMMARIZE = ["summarize", "-", "--label", "label", "--output", "out.json"]
# The command, held at the moment when the draft is written but not yet renamed.
HELD = """
import os, time
from cantelli.cli import main
os.fsync = lambda file: (print(flush=True), time.sleep(60))
raise SystemExit(main())"""


@pytest.fixture
def start(tmp_path):
    (tmp_path / "out.json").write_text("old")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    paths = os.pathsep.join(map(os.path.abspath, sys.path))
    yield lambda *arguments: subprocess.Popen(
        [sys.executable, *arguments],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path), "PYTHONPATH": paths},
        # A shell's background job inherits an ignored Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **pipes,
    )
    assert os.listdir(tmp_path) == ["out.json"]


def test_ctrl_c_while_reading(start, tmp_path):
    with start("-m", "cantelli", *SUMMARIZE) as process:
        process.stdin.write(b"a,b,label\n" + ROWS * 70_000)  # enough to be spooled to the disk
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert process.communicate() == (b"", b"") and process.returncode == 130
    assert (tmp_path / "out.json").read_text() == "old"


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, -15)])
def test_a_signal_while_writing(start, tmp_path, stop, status):
    with start("-c", HELD, *SUMMARIZE) as process:
        process.stdin.write(b"a,b,label\n" + ROWS)
        process.stdin.close()
        process.stdout.readline()
        assert len(os.listdir(tmp_path)) == 2
        process.send_signal(stop)
        assert process.stderr.read() == b"" and process.wait() == status
    assert (tmp_path / "out.json").read_text() == "old"


def test_a_closed_pipe(start, tmp_path):
    with start("-m", "cantelli", *SUMMARIZE) as process:
        process.stdout.close()
        process.stdin.write(b"a,b,label\n" + ROWS)
        process.stdin.close()
        assert process.stderr.read() == b"" and process.wait() == 141
    assert ct.read_moments(tmp_path / "out.json").counts.tolist() == [6, 6]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_output_on_a_full_disk_is_no_failed_gate(monkeypatch, capsys):
    with open("/dev/full", "w") as full:
        monkeypatch.setattr(sys, "stdout", full)
        assert main(["bound", "--mean", "0", "3", "--sd", "1", "1"]) == 2
    assert "No space left" in capsys.readouterr().err


GATE = ["audit", "--example", "breast-cancer", "--json", "--max-error"]


@pytest.mark.parametrize(
    ("fault", "status", "message"),
    [
        (IndexError("a bug"), 70, "IndexError: a bug"),
        (BaseException("a panic"), 70, "not a failed gate"),
        (MemoryError(), 2, "out of memory"),
    ],
)
def test_a_crash(monkeypatch, capsys, fault, status, message):
    def crash(*arguments, **options):
        raise fault

    monkeypatch.setattr("cantelli.cli.audit.audit_table", crash)
    assert main([*GATE, "0.5"]) == status
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("library", ["numpy", "cyclopts"])
def test_a_library_that_fails_to_load(start, library):
    program = f"import sys; sys.modules[{library!r}] = None; import cantelli.__main__"
    with start("-c", program, *GATE, "0.5") as process:
        assert library.encode() in process.communicate()[1] and process.returncode == 70


def test_closed_standard_output(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdout", None)
    assert main([*GATE, "0.5"]) == 2
    assert "standard output is closed" in capsys.readouterr().err


@pytest.mark.parametrize(("max_error", "status"), [("0.5", 0), ("0.001", 1), ("7", 2)])
def test_closed_standard_error_changes_no_status(monkeypatch, max_error, status):
    monkeypatch.setattr(sys, "stderr", None)
    assert main([*GATE, max_error]) == status
    sys.stderr.close()


@pytest.mark.parametrize(("words", "stream"), [(["--help"], "stdout"), (["audit"], "stderr")])
def test_nobody_reads_the_help_or_the_error(start, words, stream):
    with start("-m", "cantelli", *words) as process:
        getattr(process, stream).close()
        assert process.wait() == 141
