"""Time limits count only the time in which Understudy runs."""

import os
import signal
import subprocess
import sys
import time

from core.support import process
from tests.e2e.mutants.support import eventually

SCRIPT = """
import os, sys
from core.support import process
from core.support.service import Service
wait = "while ! test -e go; do sleep 0.05; done"
if sys.argv[1] == "run":
    print(process.run(["sh", "-c", f"touch started; {wait}"], timeout=4).timed_out)
else:
    script = f"read _ <&$UNDERSTUDY_CHANNEL; touch asked; {wait}; echo >&$UNDERSTUDY_CHANNEL"
    reply = Service(["bash", "-c", script], ".", os.environ).ask("", 4)
    print(reply.timed_out, reply.was_paused)
"""


def test_a_pause_is_no_timeout(tmp_path):
    words = ([sys.executable, "-c", SCRIPT, kind] for kind in ("run", "service"))
    both = [subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) for command in words]
    frozen = []
    for child, sign in zip(both, ("started", "asked"), strict=True):
        eventually((tmp_path / sign).exists)
        frozen.append(child.pid)
        os.kill(child.pid, signal.SIGSTOP)
    time.sleep(4.5)
    for pid in frozen:
        os.kill(pid, signal.SIGCONT)
    time.sleep(0.3)
    (tmp_path / "go").touch()
    assert [child.communicate()[0] for child in both] == ["False\n", "False True\n"]


def test_a_limit_still_ends_a_program():
    assert process.run(["sleep", "60"], timeout=0.3).timed_out
