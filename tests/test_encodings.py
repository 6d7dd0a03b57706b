"""From bytes to lines and rows: encodings, floods of empty lines, and Markdown."""

import gzip
import io
import time
import zipfile

import pytest

from gpgm_core.errors import GpgmError
from gpgm_core.readers.delimited import read_rows
from gpgm_core.readers.text import MAX_EMPTY_LINES, read_lines

WESTERN = "température,durée,classe\n1.5,2,été\n2.5,3,hiver\n"
CYRILLIC = "скорость,масса,класс\n1.5,2,да\n2.5,3,нет\n"
JAPANESE = "温度,長さ,クラス\n1.5,2,はい\n2.5,3,いいえ\n"
ROW = '1,0.25,"add(x, y)"\n'
BEYOND_THE_HEAD = 60_000  # rows


def read(path, encoding=None):
    warnings = []
    text = "".join(read_lines(path, encoding, warnings.append))
    return text, warnings


@pytest.mark.parametrize("text", [WESTERN, CYRILLIC, JAPANESE, "a,b\n1,µ\n2,m\n", ROW])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le"]
)
def test_unicode_is_read_without_a_warning(file, text, encoding):
    assert read(file(text.encode(encoding))) == (text, [])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(WESTERN, "cp1252"), (CYRILLIC, "cp1251"), (CYRILLIC, "koi8-r"), (JAPANESE, "cp932")],
)
def test_another_encoding_is_detected_and_named(file, text, encoding):
    read_text, [warning] = read(file(text.encode(encoding)))
    assert read_text == text
    assert encoding in warning
    assert "--encoding" in warning
    assert read(file(text.encode(encoding), "other.csv"))[1] == [warning]


def test_a_given_encoding_is_used_without_a_warning(file):
    text = "długość,żółty\n1,2\n"
    assert read(file(text.encode("cp1250")), "Windows-1250") == (text, [])


@pytest.mark.parametrize("encoding", ["klingon", "base64", "rot13", "undefined", "a\0"])
def test_what_is_no_text_encoding_is_refused(file, encoding):
    with pytest.raises(GpgmError, match=r"is not a text encoding.*--encoding"):
        read(file(ROW), encoding)


@pytest.mark.parametrize(("rows", "given"), [(2, "utf-8"), (BEYOND_THE_HEAD, None)])
def test_bytes_that_do_not_fit_are_refused_with_their_line(file, rows, given):
    path = file((ROW * rows + "1,2,café\n" + ROW).encode("cp1252"))
    with pytest.raises(GpgmError, match=f"line {rows + 1}: .* not utf-8.*--encoding"):
        read(path, given)


@pytest.mark.parametrize(
    "text",
    [ROW * BEYOND_THE_HEAD + "café\n", "ab" + "温度\n" * 160_000],
    ids=["an accent beyond the head", "a head that ends inside a character"],
)
def test_a_long_file_in_utf_8_is_read(file, text):
    assert read(file(text)) == (text, [])


@pytest.mark.parametrize("encoding", [None, "cp1252"])
def test_a_spreadsheet_is_not_text(file, encoding):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
    with pytest.raises(GpgmError, match="not a text file"):
        read(file(content.getvalue()), encoding)


@pytest.mark.parametrize("empty", ["\n", "  \n", ",,\r\n", '"",""\n', "#\n"])
@pytest.mark.parametrize("run", [1_000, 3_000_000])
def test_a_flood_of_empty_lines_is_refused_before_it_is_read(file, empty, run):
    content = (empty * run + ROW) * (3_000_000 // run)
    lines = read_lines(file(gzip.compress(content.encode(), compresslevel=1)))
    start = time.process_time()
    with pytest.raises(GpgmError, match="lines are empty"):
        for number, _ in enumerate(lines):
            assert number < 2 * MAX_EMPTY_LINES
    assert time.process_time() - start < 2


def test_the_blank_rows_below_a_spreadsheet_are_passed_over(file):
    lines = list(read_lines(file(ROW + ",,\n" * 2**20)))
    assert lines[0] == ROW
    assert len(lines) < 2**16


@pytest.mark.parametrize(
    "text",
    [ROW + "\n" * 150_000 + ROW, "x\n\n" * 300_000, ROW * 500_000],
    ids=["a long gap", "double spacing", "identical programs"],
)
def test_every_line_of_a_repetitive_file_is_kept(file, text):
    assert read(file(gzip.compress(text.encode()))) == (text, [])


def rows_of(text):
    return [cells for _, cells in read_rows("table", text.splitlines(keepends=True))]


@pytest.mark.parametrize("copies", [1, 300])
@pytest.mark.parametrize(
    ("above", "row", "below"),
    [
        ("```csv\na,b\n", "1,x y\n", "```\n"),
        ("Results\n\n| a | b |\n|--:|:--|\n", "| 1 | x y |\n", ""),
        ("```\na | b\n--- | ---\n", "1 | x y\n", "```"),
    ],
)
def test_markdown_is_left_out_of_a_table(above, row, below, copies):
    assert rows_of(above + row * copies + below) == [["a", "b"]] + [["1", "x y"]] * copies


def test_a_row_of_dashes_is_no_ruler():
    assert rows_of("a|b\n-|-\n1|2\n") == [["a", "b"], ["-", "-"], ["1", "2"]]


def test_a_header_above_row_names_is_no_title():
    assert rows_of('"a" "b"\n"1" 5 6\n"2" 7 8\n')[0] == ["a", "b"]
    assert rows_of('"a"\n"1" 5\n"2" 7\n')[0] == ["a"]
    assert rows_of("Results\na,b\n1,2\n")[0] == ["a", "b"]
