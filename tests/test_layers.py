"""The shape of the code, as docs/code.md describes it."""

import subprocess
import sys

import pytest
from plmcircuits.store.code import PACKAGE, module_digests

LIBRARY = ["files", "sequences", "models", "circuits", "heads", "neurons"]


def reached(folder):
    modules = [f"plmcircuits.{folder}.{path.stem}" for path in (PACKAGE / folder).glob("[a-z]*.py")]
    assert modules
    return {name.split(".")[1] for module in modules for name in module_digests(module)}


@pytest.mark.parametrize("folder", LIBRARY)
def test_the_library_imports_nothing_above_itself(folder):
    above = {*LIBRARY[LIBRARY.index(folder) + 1 :], "planning", "report", "stage", "stages", "api", "cli"}
    assert not reached(folder) & above


@pytest.mark.parametrize("module", ["planning.preflight", "planning.stamps", "cli.main", "report.html"])
def test_planning_the_commands_and_the_report_start_without_torch(module):
    code = f"import sys, plmcircuits.{module}; print(sorted({{'torch', 'numba'}} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
