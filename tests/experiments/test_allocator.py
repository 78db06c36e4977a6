import platform
import subprocess
import sys

import pytest

STEPS = """
import resource
from types import SimpleNamespace
from tbmbook.experiments.runner import run_jobs

def faults(report):
    for step in range(3):
        before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
        activations = [b"1" * (1 << 20) for layer in range(40)]
        del activations
    print(resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before)
    return {}

faults(None)
run_jobs([SimpleNamespace(key="steps", instant=False, compute=faults)])
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="the setting is glibc's")
def test_a_job_reuses_the_pages_that_its_last_step_freed():
    printed = subprocess.check_output([sys.executable, "-c", STEPS], text=True)
    alone, as_a_job = map(int, printed.split())
    assert as_a_job < alone / 10
