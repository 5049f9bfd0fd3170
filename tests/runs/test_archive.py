import json
from io import BytesIO
from zipfile import ZipFile

import pytest

import absalab
from absalab.errors import AbsaError
from absalab.runs.archive import import_run
from absalab.runs.info import FORMAT
from absalab.runs.store import open_run

INFO = json.dumps({"format": FORMAT, "recipe": "lstm", "state": "finished"})


def zipped(files):
    with ZipFile(file := BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file


def test_a_run_comes_back_whole_from_its_file(run, home, tmp_path):
    file = tmp_path / "cnn-extractor.absarun"
    run("export", "cnn-extractor", "--out", file)
    assert "exists already" in run("export", "analyser", "--out", file)
    assert run("import", file) == "cnn-extractor-2\n"
    first, second = (
        {f.name: f.read_bytes() for f in open_run(n).folder.iterdir()}
        for n in ("cnn-extractor", "cnn-extractor-2")
    )
    assert first == second
    assert absalab.load("cnn-extractor-2").predict("The soup was cold.")[0]["aspects"][0]["term"] == "soup"


@pytest.mark.parametrize(
    ("file", "name", "cause"),
    [
        (zipped({"run.json": INFO, "../../out.parquet": ""}), None, "it holds '../../out.parquet'"),
        (zipped({"run.json": INFO, "/out.parquet": ""}), None, "it holds '/out.parquet'"),
        (zipped({"run.json": INFO, "..\\out.parquet": ""}), None, "it holds"),
        (zipped({"run.json": INFO}), "../out", "cannot name a run"),
        (zipped({"run.json": INFO.replace(str(FORMAT), str(FORMAT + 1))}), None, "needs a newer ABSA Lab"),
        (zipped({"steps.parquet": ""}), None, "cannot be opened: run.json"),
        (BytesIO(zipped({"run.json": INFO}).getvalue()[:-30]), None, "is not an exported run"),
    ],
)
def test_a_faulty_archive_is_refused_and_leaves_nothing(home, tmp_path, file, name, cause):
    with pytest.raises(AbsaError, match=cause):
        import_run(file, "given.absarun", name)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []
