"""Dependency lists, layers, links and the examples in the docs."""

import ast
import doctest
import inspect
import operator
import pkgutil
import re
import subprocess
import sys
import tomllib
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path

import jedi
import numpy as np
import pytest
import yaml
from packaging.requirements import Requirement

import ad_lesson
from ad_lesson.autodiff.dispatch import RULES
from ad_lesson.autodiff.rules.flat import FLAT, NONZERO
from tools.lessons import LESSONS, ROOT, cells_of

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
THIS_PYTHON = jedi.InterpreterEnvironment()


@pytest.mark.parametrize(
    ("file", "project"), [("environment.yml", "-e .[jax]"), ("binder/environment.yml", "..[jax]")]
)
def test_the_dependency_lists_agree(file, project):
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    python, *packages, pip, from_pip = yaml.safe_load((ROOT / file).read_text())["dependencies"]
    packages = {re.sub("-base|-core", "", package) for package in packages}
    test_tools = set(listed["optional-dependencies"]["test"])
    assert re.fullmatch(r"python=3\.1[1-9]", python)  # the only form that Binder understands
    # Only pip has to accept Colab's older versions, and conda-forge has no math-core.
    assert packages - test_tools - set(listed["dependencies"]) == {
        "ipykernel>=7.4",
        "ipywidgets>=8.1",
    }
    others = {Requirement(package).name for package in set(listed["dependencies"]) - packages}
    assert others == {"ipykernel", "ipywidgets", "math-core"}
    assert (pip, from_pip) == ("pip", {"pip": [project]})


def test_pip_accepts_colabs_versions_and_refuses_the_ipykernels_that_freeze():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    allowed = {needed.name: needed.specifier for needed in map(Requirement, listed)}
    # From pip-freeze.txt in googlecolab/backend-info.
    colab = """ipykernel==6.17.1 ipywidgets==7.7.1 matplotlib==3.10.0 nbconvert==7.17.2 nh3==0.3.7
        numpy==2.1.3 pandas==2.2.3 pillow==11.3.0 scikit-learn==1.6.1 scipy==1.16.3"""
    for name, version in (pin.split("==") for pin in colab.split()):
        assert version in allowed[name]
    assert list(allowed["ipykernel"].filter(["7.0.1", "7.1.0", "7.3.0", "7.4.0"])) == ["7.4.0"]


@pytest.mark.parametrize(
    ("system", "machine", "python", "has_a_wheel"),
    [
        ("linux", "x86_64", "3.11", True),
        ("linux", "aarch64", "3.15", True),
        ("win32", "AMD64", "3.12", True),
        ("darwin", "arm64", "3.14", True),
        ("darwin", "x86_64", "3.13", True),  # up to JAX 0.4.38
        ("darwin", "x86_64", "3.14", False),
        ("win32", "ARM64", "3.13", False),
        ("linux", "ppc64le", "3.12", False),
        ("linux", "x86_64", "3.99", False),
    ],
)
def test_jax_is_asked_for_only_where_it_has_a_wheel(system, machine, python, has_a_wheel):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    lines = project["dependencies"] + extras["test"] + extras["book"] + extras["jax"]
    computer = {"sys_platform": system, "platform_machine": machine, "python_version": python}
    on_jax = [needed for needed in map(Requirement, lines) if needed.name == "jax"]
    asked = [needed for needed in on_jax if needed.marker.evaluate(computer)]
    assert len(asked) == has_a_wheel
    assert all("0.4.38" in needed.specifier for needed in asked)


def loaded_by(statement):
    script = (
        f"import sys, numpy; before = set(sys.modules); import ad_lesson; {statement};"
        "print(*{m.split('.')[0] for m in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    # Python has private modules that its list omits, and NumPy's random numbers bring Cython's.
    return {name for name in loaded if not name.startswith(("numpy", "cython", "_"))}


SUBJECT = ["checks", "tuples", "oscillation", "sphere", "simplex", "learner"]
SUBJECT += ["autodiff", "weights", "fitting"]
MECHANISMS = ["figures", "exercises", "tables", "data", "launcher", "lazy"]
SUPPORT = [*MECHANISMS, "lessons"]
INDEXES = ["figures/__init__.py", "data/__init__.py"]  # they list the lessons' public names


def imports_of(file):
    """The full name of each thing that a file imports."""
    package = ".".join(file.relative_to(ROOT).parts[:-1])
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            source = "." * getattr(node, "level", 0) + (getattr(node, "module", None) or "")
            for alias in node.names:
                yield f"{resolve_name(source, package)}.{alias.name}" if source else alias.name


def files_of(part):
    folder = ROOT / "ad_lesson"
    return [*folder.glob(f"{part}.py"), *folder.glob(f"{part}/**/*.py")]


def parts_imported_by(file):
    """Parts of the package, and other packages."""
    return {name.removeprefix("ad_lesson.").split(".")[0] for name in imports_of(file)}


def test_every_part_of_the_package_has_a_layer_and_is_the_file_that_its_name_says():
    assert {part.name for part in pkgutil.iter_modules(ad_lesson.__path__)} == {*SUBJECT, *SUPPORT}
    for part in SUBJECT + SUPPORT:
        assert import_module(f"ad_lesson.{part}").__name__ == f"ad_lesson.{part}"


@pytest.mark.parametrize("part", SUBJECT)
def test_the_subject_of_the_course_imports_only_numpy_and_itself(part):
    imported = set().union(*map(parts_imported_by, files_of(part)))
    assert imported - sys.stdlib_module_names - set(SUBJECT) == {"numpy"}


@pytest.mark.parametrize("part", MECHANISMS)
def test_a_mechanism_imports_no_lesson(part):
    for file in set(files_of(part)) - {ROOT / "ad_lesson" / index for index in INDEXES}:
        assert "lessons" not in parts_imported_by(file), file


def test_no_lesson_imports_another_and_nothing_lies_between_their_folders():
    assert [file.name for file in ROOT.glob("ad_lesson/lessons/*.py")] == ["__init__.py"]
    listed = {f"ad_lesson.figures.{name}" for name in ad_lesson.figures.__all__}
    listed |= {f"ad_lesson.data.{name}" for name in ad_lesson.data.__all__}
    listed |= {"ad_lesson.figures", "ad_lesson.data"}
    for file in files_of("lessons"):
        for name in imports_of(file):
            assert name not in listed, file  # an index is another way to another lesson
            if name.startswith("ad_lesson.lessons."):
                assert name.split(".")[2] == file.parent.name, file


@pytest.mark.parametrize("package", ["ad_lesson", *(f"ad_lesson.{p}" for p in MECHANISMS[:4])])
def test_an_editor_completes_each_public_name_and_jumps_to_its_definition(package):
    def editor(text):  # jedi reads the files and runs none of them, as editors do
        code = f"import {package}\n{package}.{text}"
        return jedi.Script(code, project=jedi.Project(ROOT), environment=THIS_PYTHON)

    module = import_module(package)
    assert set(module.__all__) <= {each.name for each in editor("").complete()}
    assert set(module.__all__) <= set(dir(module))
    for name in module.__all__:
        (found,) = editor(name).goto(follow_imports=True)
        thing = getattr(module, name)
        assert found.name == name
        if inspect.isfunction(thing) or inspect.isclass(thing):
            assert found.module_name == thing.__module__
    with pytest.raises(AttributeError, match="no attribute 'racing'"):
        _ = module.racing


def test_a_core_lessons_figures_do_not_wait_for_the_labs_libraries():
    assert not {"pandas", "scipy", "sklearn"} & loaded_by("ad_lesson.figures.race")


def test_each_notebook_has_a_folder_and_tests_and_no_figure_hides_another():
    numbers = [lesson[:2] for lesson in LESSONS]
    folders = sorted((ROOT / "ad_lesson/lessons").glob("lesson_*/exercises.py"))
    assert [file.parent.name[-2:] for file in folders] == numbers
    assert all((ROOT / f"tests/lessons/test_{lesson}.py").exists() for lesson in LESSONS)
    for module in ad_lesson.figures, ad_lesson.data:
        assert len(set(module.__all__)) == len(module.__all__)
        assert all(hasattr(module, name) for name in module.__all__)
    files = {part.name for part in pkgutil.iter_modules(ad_lesson.figures.__path__)}
    assert not files & set(ad_lesson.figures.__all__)  # importing the file would hide the figure


def test_importing_the_package_and_checking_an_answer_load_nothing_heavier_than_numpy():
    assert loaded_by("ad_lesson.exercises.check(abs, 'cube')") == {"ad_lesson"}


def assert_links_lead_somewhere(text, folder):
    for target, anchor in re.findall(r"\]\((?!https://)([^)#]*)#?([^)]*)\)", text):
        assert (folder / target).exists(), target
        if anchor and target:
            headings = re.findall(r"^#+ (.*)", (folder / target).read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize("lesson", LESSONS)
def test_links_between_lessons(lesson):
    prose = [cell.source for cell in cells_of(lesson) if cell.cell_type == "markdown"]
    assert_links_lead_somewhere("\n".join(prose), ROOT / "notebooks")
    files = [path.name for path in LESSONS.values()]
    place = list(LESSONS).index(lesson)
    neighbours = [files[place - 1]] * (place > 0) + [files[(place + 1) % len(files)]]
    assert re.findall(r"\((\w+\.ipynb)\)", prose[-1]) == neighbours
    for said, linked in re.findall(r"\[[^\]]*?(\d\d)[^\]]*\]\((\d\d)_", "\n".join(prose)):
        assert said == linked


def test_the_maps_list_every_lesson():
    for text in (
        LESSONS["00_start_here"].read_text("utf-8"),
        (ROOT / "README.md").read_text("utf-8"),
    ):
        assert all(f"{lesson}.ipynb" in text for lesson in list(LESSONS)[1:])
    plans = (ROOT / "docs/teachers.md").read_text("utf-8")
    assert all(f"\n| {lesson[:2]} |" in plans for lesson in LESSONS)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_examples_in_the_docs(page):
    text = page.read_text("utf-8")
    assert_links_lead_somewhere(text, page.parent)
    examples = doctest.DocTestParser().get_doctest(text.replace("```", ""), {}, page.name, None, 0)
    assert doctest.DocTestRunner().run(examples).failed == 0


def words_of(page):
    return set(re.findall(r"\w+", (ROOT / "docs" / page).read_text("utf-8")))


@pytest.mark.parametrize(
    "module",
    [
        "",
        ".data",
        ".exercises",
        ".figures",
        ".oscillation",
        ".simplex",
        ".sphere",
        ".tables",
        ".tuples",
    ],
)
def test_the_reference_lists_every_public_name(module):
    module = import_module(f"ad_lesson{module}")
    own = [
        name
        for name, thing in vars(module).items()
        if isinstance(thing, Path)
        or (inspect.isfunction(thing) or inspect.isclass(thing))
        and thing.__module__.startswith(module.__name__)
    ]
    public = {name for name in getattr(module, "__all__", own) if not name.startswith("_")}
    assert public and public - words_of("reference.md") == set()


def test_the_docs_list_every_derivative_rule():
    with_slopes = set(RULES) - {*FLAT, *NONZERO, np.equal, np.not_equal, operator.getitem}
    names = {getattr(rule, "__name__", rule).split(".")[-1] for rule in with_slopes}
    assert names - words_of("derivatives.md") == set()
