"""What the page holds, read without a browser. in_browser.py runs its script."""

import base64
import hashlib
import json
import os
from collections import Counter

import pytest

from report.pages import MARKUP, OWN, report, run_in, write_markup, write_own
from support.paths import KERNELS, ROOT
from support.tools import LANESMITH, run

COMMITTED = "search schedule, as committed"
A72 = (ROOT / "gen/lanesmith/cores/aarch64/cortex-a72.toml").read_text()


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    arguments = write_own(folder)
    analysis = json.loads(run_in(folder, "analyze", *arguments, "--json").stdout)
    return report(folder, *arguments), analysis["functions"]


def assert_agrees(page, name, figures):
    """The track and the table's row, against what `analyze` prints."""
    track, cycles = page.tracks[name], figures["modelled_cycles"]
    passes = track["passes"]
    mix = Counter()
    for kind in figures["mix"]:
        mix[kind["mnemonic"]] += kind["count"]
    assert Counter(text.split()[0] for text, *_ in track["code"]) == mix
    assert sum(row[2] for row in track["code"]) == figures["slots"]
    assert len(track["passages"]) == passes * figures["instructions"]

    busy = Counter(
        (page.drawing["pipes"][pipe], cycle)
        for *_, reservations in track["passages"]
        for pipe, start, length in reservations
        for cycle in range(start, start + length)
    )
    assert set(busy.values()) == {1}
    assert len(busy) == pytest.approx(passes * sum(figures["pipe_load"].values()), abs=0.5)
    assert max(cycle for _, cycle in busy) < track["cycles"]
    for pipes, bound in cycles["pipe_bounds"].items():
        group = pipes.split("+")
        assert sum(pipe in group for pipe, _ in busy) >= passes * bound * len(group) - 0.5
    assert track["cycles"] >= passes * max(cycles["slot_floor"], cycles["critical_path"])

    shown = [float(cell.split()[-1].replace(",", "")) for cell in page.row(name)[1:]]
    expected = [
        *(cycles["board_estimate"], cycles["slot_floor"], max(cycles["pipe_bounds"].values())),
        *(cycles["critical_path"], cycles["llvm_mca_stock"], cycles["llvm_mca_pinned"]),
        cycles["thesis_bound"],
    ]
    assert shown == [pytest.approx(each, abs=0.5 if each >= 100 else 0.01) for each in expected]


def test_with_no_arguments_it_shows_the_schedules_and_the_peers(tmp_path):
    page = report(tmp_path)
    assert len(page.tracks) == 10
    assert "list schedule, sri rotates" in page.tracks
    assert "Thesis, 2,232" in page.text
    assert "Recorded by make bench-docs" in page.text
    assert all(cell.endswith("×") for cell in page.row("SLH-DSA-SHA2-128f"))

    kernel = KERNELS / "cortex-a72/sha256x4_words.S"
    (function,) = json.loads(run_in(tmp_path, "analyze", kernel, "--json").stdout)["functions"]
    assert_agrees(page, COMMITTED, function["call"])
    committed = page.tracks[COMMITTED]
    assert ("option", {"value": "9", "selected": None}) in page.tags
    counts = {entry["name"]: entry["count"] for entry in committed["legend"]}
    assert counts["Sigma1"] == kernel.read_text().count("  Sigma1\n")
    assert 24 < max(row[3] for row in committed["code"]) <= 32

    colours = [{e["name"]: e["colour"] for e in track["legend"]} for track in page.tracks.values()]
    assert len({each["Maj"] for each in colours}) == 1
    for each in colours:
        given = [colour for colour in each.values() if colour is not None]
        assert len(given) == len(set(given)) > 7


def test_each_function_and_loop_agrees_with_the_analysis(own):
    page, (rotate, total) = own
    assert list(page.tracks) == ["rotate", "total", "total, loop at again"]
    assert_agrees(page, "rotate", rotate["call"])
    assert_agrees(page, "total", total["call"])
    assert_agrees(page, "total, loop at again", total["loops"][0]["iteration"])


def test_code_without_comments_is_coloured_by_kind_and_keeps_its_lines(own):
    page, _ = own
    track = page.tracks["rotate"]
    assert track["legend"][0] == {"name": "vector shift", "count": 120, "colour": 0}
    text, *_, number, source = track["code"][-1]
    assert (text, source, OWN.splitlines()[number - 1].strip()) == (
        "b <label>",
        *["b elsewhere"] * 2,
    )


def test_it_names_its_models_and_what_it_leaves_out(own):
    page, _ = own
    for words in (
        "Cycles are modelled for the cortex-a72",
        "LLVM's Cortex-A57 model",
        "drawn in dispatch only: dmb 1",
        "targets are not drawn: 1",
    ):
        assert words in page.text
    assert "SHA-256" not in page.text
    assert "Whole signatures" not in page.text


def test_it_loads_nothing_and_allows_only_its_own_script(own):
    page, _ = own
    links = [
        value for _, keys in page.tags for key, value in keys.items() if key in ("src", "href")
    ]
    assert {link for link in links if not link.startswith("#")} == {"data:,"}
    (policy,) = (keys["content"] for _, keys in page.tags if "http-equiv" in keys)
    digest = base64.b64encode(hashlib.sha256(page.scripts[1].encode()).digest()).decode()
    assert policy.startswith("default-src 'none';")
    assert policy.endswith(f"script-src 'sha256-{digest}'")


def test_users_text_stays_text(tmp_path):
    arguments = write_markup(tmp_path)
    page = report(tmp_path, *arguments)
    assert "<img" not in page.path.read_text()
    assert len(page.scripts) == 2
    assert arguments[0] in page.text
    assert page.row(MARKUP)
    assert f"priced for the {MARKUP}" in page.text
    assert page.tracks[MARKUP]["code"][0][-1].endswith(MARKUP)


def test_several_files_a_symbol_and_a_core_of_ones_own(tmp_path):
    arguments = write_own(tmp_path)
    other = os.fsdecode(b"caf\xe9.S")
    (tmp_path / other).write_text("total: ret\n")
    (tmp_path / "core.toml").write_text(A72.partition("[llvm]")[0].replace('"I0"', '"ALU"'))
    page = report(tmp_path, other, *arguments, "--symbol", "total", "--core", "core.toml")
    assert list(page.tracks) == [f"{other}: total", "own.S: total", "own.S: total, loop at again"]
    assert "ALU" in page.drawing["pipes"]
    assert "Not run, because the core file has no [llvm] table" in page.text


def test_it_can_go_to_standard_output(tmp_path):
    (tmp_path / "tiny.S").write_text("nop\n")
    page = run(LANESMITH, "report", "tiny.S", "-o", "-", cwd=tmp_path).stdout
    assert page.startswith("<!DOCTYPE html>")
    assert page.endswith("</html>\n")
    assert not (tmp_path / "report.html").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.S"], "cannot read absent.S"),
        (["broken.S"], "broken.S does not assemble"),
        (["tiny.S", "--symbol", "g"], "unknown function 'g'; choose from: f"),
        (["huge.S"], "limit of 100,000 instructions drawn"),
        (["tiny.S", "many.S"], "many.S takes the page past its limit of 500 functions and loops"),
        (["tiny.S"] * 33, "the limit is 32"),
        (["--symbol", "f"], "need a FILE"),
        (["tiny.S", "-o", "tiny.S"], "it is also an input"),
        (["-o", "absent/report.html"], "there is no folder absent"),
        (["--bench", "tiny.S"], "tiny.S is not what `lanesmith bench --json` prints"),
    ],
)
def test_a_refusal_names_its_cause_and_keeps_the_old_page(tmp_path, arguments, message):
    files = {
        "tiny.S": "f: ret\n",
        "broken.S": "frobnicate\n",
        "huge.S": "1: .rept 34000\nnop\n.endr\nb.ne 1b\n",
        "many.S": "".join(f"f{n}: ret\n" for n in range(500)),
        "report.html": "old",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    errors = run_in(tmp_path, "report", *arguments, status=2).stderr
    assert message in errors
    assert "Traceback" not in errors
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files
