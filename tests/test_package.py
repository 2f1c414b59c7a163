import ast
import subprocess
import sys
from pathlib import Path

import cantelli as ct


def test_import_loads_no_heavy_library():
    code = "import sys; from cantelli import audit; print(*{m.split('.')[0] for m in sys.modules})"
    output = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    loaded = set(output.stdout.split())
    assert "cantelli" in loaded
    assert not loaded & {"pandas", "sklearn", "rich", "cyclopts", "cvxpy", "matplotlib", "clarabel"}


def test_errors_share_both_bases():
    for error in (ct.InputError, ct.MomentError, ct.ProofError):
        assert issubclass(error, ct.CantelliError) and issubclass(error, ValueError)


def test_subpackages_load_on_first_use():
    code = "import cantelli as ct; ct.papers.cooke.upper_bound, ct.univariate.has_measure"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert not hasattr(ct, "nothing")


def test_every_public_name_loads_and_is_in_the_reference():
    reference = (Path(__file__).parents[1] / "docs/api.md").read_text().replace(".", " ").split()
    for name in ct.__all__:
        assert getattr(ct, name).__doc__ and name in reference and name in dir(ct)


def test_type_checkers_see_the_names_that_load():
    tree = ast.parse(Path(ct.__file__).read_text())
    imports = (each for each in ast.walk(tree) if isinstance(each, ast.ImportFrom))
    assert (
        sorted(name.asname for each in imports for name in each.names if name.asname) == ct.__all__
    )
