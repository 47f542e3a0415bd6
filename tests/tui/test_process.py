import signal
import subprocess
import sys

PROGRAM = """
import signal, threading
from confmat.reading.table.workspace import Workspace
from confmat_tui import process

def run():
    run.workspace = Workspace()
    path = run.workspace.temporary_path()
    path.write_text("rows")
    print(path, flush=True)
    lock = threading.Lock()
    process.cleanups.append(lock.acquire)
    with lock:
        signal.raise_signal(signal.SIGTERM)

process.MOST_SECONDS_TO_CLEAN_UP = 2
process.run_to_the_end(run)
"""


def test_a_signal_ends_the_process_and_removes_its_files_though_a_clean_up_hangs(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, timeout=60)
    assert done.stdout.startswith(str(tmp_path))
    assert (done.returncode, list(tmp_path.iterdir())) == (-signal.SIGALRM, [])
