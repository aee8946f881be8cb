import json
import os

import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

import nodelabel as nl
from nodelabel.io.formats.output import atomic_path, write_table
from nodelabel.io.formats.tables import read_table

TEXTS = ["=1+1", "+x", "-1", "@ann", "@SUM(A1)", "'=kept", "<script>", 'say "hi", Zoë', "a;b", "two\nlines", "007"]
TABLE = pa.table({"node": TEXTS, "value": [0.5, float("nan"), None, *range(8)]})


@pytest.mark.parametrize("suffix", ["csv", "tsv", "csv.gz", "parquet", "jsonl", "xlsx"])
def test_every_format_reads_back_the_same(tmp_path, suffix):
    write_table(TABLE, tmp_path / f"out.{suffix}")
    table = read_table(tmp_path / f"out.{suffix}", header_words={"node", "value"})
    assert table.text("node").to_pylist() == TEXTS
    assert str(table.numbers("value")[:4].tolist()) == "[0.5, nan, nan, 0.0]"


def test_formulas_are_guarded_in_csv_and_exact_elsewhere(tmp_path):
    notes = {suffix: write_table(TABLE, tmp_path / f"out.{suffix}") for suffix in ("csv", "xlsx", "jsonl", "parquet")}
    lines = (tmp_path / "out.csv").read_text().splitlines()
    assert lines[:6] == ["node,value", "'=1+1,0.5", "'+x,", "-1,", "@ann,0", "'@SUM(A1),1"]
    assert "apostrophe" in notes.pop("csv")[0]
    assert not any(notes.values())
    cell = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
    assert json.loads((tmp_path / "out.jsonl").read_text().splitlines()[0])["node"] == "=1+1"
    assert parquet.read_table(tmp_path / "out.parquet")["node"].to_pylist() == TEXTS


@pytest.mark.parametrize(
    ("failure", "raised"), [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, ""), nl.NodelabelError)]
)
def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(file, failure, raised):
    path = file("out.csv", "earlier")
    with pytest.raises(raised), atomic_path(path) as partial:
        partial.write_text("half")
        raise failure
    assert path.read_text() == "earlier"
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")  # noqa: PTH110
def test_a_full_disk_is_named():
    with pytest.raises(nl.NodelabelError, match="No space left"):
        write_table(TABLE, "/dev/full")


def test_a_private_file_stays_private_and_a_link_stays_a_link(file, tmp_path):
    path = file("out.csv", "earlier")
    path.chmod(0o600)
    (tmp_path / "link.csv").symlink_to(path)
    write_table(TABLE, tmp_path / "link.csv")
    assert path.stat().st_mode & 0o777 == 0o600
    assert path.read_text().startswith("node,value")


def test_a_folder_keeps_the_files_that_the_user_wrote_or_changed(cli, file, tmp_path):
    rows = "".join(f"{paper},{name}\n" for paper in range(60) for name in (["ann", "bo"] if paper < 20 else ["cy"]))
    command = "cooccur", file("mentions.csv", "paper,author\n" + rows), "--out", tmp_path
    mine = file("labels.csv", "node,label\nann,x\n")
    assert "'labels.csv', which nodelabel did not write" in cli(*command).err
    assert mine.read_text() == "node,label\nann,x\n"
    assert not (tmp_path / "edges.csv").exists()
    assert cli(*command, "--overwrite").status == cli(*command).status == 0
    mine.write_text(mine.read_text() + "ann,x\n")
    assert "--overwrite" in cli(*command).err
