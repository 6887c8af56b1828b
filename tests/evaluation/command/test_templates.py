from pathlib import Path

import pytest

import samea
from samea.evaluation.command import templates


@pytest.fixture
def case():
    """An OpenFOAM case whose mesh is a link."""
    for folder in ("case/data", "case/constant", "case/0.orig", "mesh"):
        Path(folder).mkdir(parents=True)
    Path("case/0.orig/U").write_text("{a:.2f} {a: 1} {a:1.5}")
    Path("mesh/points").write_text("100 points" * 10)
    Path("case/constant/polyMesh").symlink_to("../../mesh")
    return Path("case")


def written(**options):
    return Path(samea.Command(["echo", "1"], templates={".": "case"}, **options)({"a": 0.5}).info["folder"])


def test_empty_and_linked_folders_are_copied(case):
    folder = written()
    assert (folder / "data").is_dir()
    assert (folder / "0.orig/U").read_text() == "0.50 {a: 1} {a:1.5}"
    (folder / "constant/polyMesh/points").write_text("changed by the program")
    assert Path("mesh/points").read_text() == "100 points" * 10


def test_links_within_the_template_lead_to_the_evaluations_own_files(case):
    (case / "0").symlink_to(case.absolute() / "0.orig")
    (case / "latest").symlink_to("log.txt")
    (case / "up").symlink_to("..")
    folder = written()
    assert (folder / "0/U").read_text().startswith("0.50")
    assert (folder / "latest").resolve() == folder / "log.txt"
    assert (folder / "up").resolve() == Path.cwd()


def test_a_linked_folder_too_large_to_copy_stays_a_link_and_holds_no_output(case, monkeypatch):
    monkeypatch.setattr(templates, "MAX_BYTES", 50)
    assert (written() / "constant/polyMesh").resolve() == Path("mesh").resolve()
    with pytest.raises(ValueError, match="all evaluations share"):
        written(value={"file": "constant/polyMesh/quality"})
