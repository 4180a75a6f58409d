"""The plugin on each version of qemu's interface, and the reader of qemu's log in its place."""

import os
import shutil
from pathlib import Path

import pytest

from lanesmith.analysis.trace import counts, qemu, tracers
from lanesmith.errors import LanesmithError
from lanesmith.isa.aarch64.guest import AARCH64_GUEST as GUEST
from lanesmith.toolchain import compilers
from support.command import lanesmith
from support.tools import AARCH64_GCC, run

NOP, RET = bytes.fromhex("1f2003d5"), bytes.fromhex("c0035fd6")
STRICT = ("-Wall", "-Wextra", "-Werror")
TOO_NEW = "plugin requires API version 1000, but this QEMU supports only up to version {}"

PROGRAM = r"""
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>
/* 2 instructions an iteration, and 1 more. */
void *spin(void *iterations);
__asm__(".text; .global spin; .type spin, %function;"
        "spin: subs x0, x0, 1; b.ne spin; ret; .size spin, . - spin");
static void in_a_thread(void *(*work)(void *), long argument) {
    pthread_t other;
    pthread_create(&other, NULL, work, (void *)argument);
    pthread_join(other, NULL);
}
static void *nested(void *iterations) { in_a_thread(spin, (long)iterations); return NULL; }
__attribute__((noipa)) void inside(void) { in_a_thread(spin, 1000); in_a_thread(nested, 2000); }
static void tick(int signal) {}
int main(int argc, char **argv) {
    switch (*argv[1]) {
    case 't':
        in_a_thread(spin, 400);
        inside();
        in_a_thread(spin, 800);
        break;
    case 's':
        signal(SIGALRM, tick);
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
        spin((void *)100000);
        break;
    case 'l':
        printf("%f", ((double (*)(double))dlsym(dlopen("libm.so.6", RTLD_NOW), "cbrt"))(27));
        break;
    case 'f':
        return fork() < 0;
    case 'e':
        execl("/bin/true", "true", NULL);
    }
    return 0;
}
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("100% a, b")
    (path / "program.c").write_text(PROGRAM)
    run(AARCH64_GCC, "-O2", "-pthread", "program.c", "-o", "program", cwd=path)
    return path / "program"


@pytest.fixture
def refuse_plugins(tmp_path, monkeypatch):
    """Puts a qemu on PATH that answers -plugin with a message, and is otherwise the real one."""

    def install(message="qemu: unknown option plugin"):
        wrapper, real = tmp_path / "qemu-aarch64", shutil.which("qemu-aarch64")
        refusal = f'case " $* " in *" -plugin "*) echo "{message}" >&2; exit 1 ;; esac'
        wrapper.write_text(f'#!/bin/sh\n{refusal}\nexec "{real}" "$@"\n')
        wrapper.chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
        return str(wrapper)

    return install


@pytest.fixture(params=["as installed", "without plugins"])
def _either_qemu(request, refuse_plugins):
    if request.param == "without plugins":
        refuse_plugins()


def counted(program, mode, *functions):
    return qemu.count(qemu.Command(program, [mode]), functions)[0]


def runs_in(region, function):
    return sum(runs for site, runs in region.runs.items() if site.function == function)


def test_the_log_gives_what_the_installed_qemu_does(program, refuse_plugins):
    """That is the plugin's result, where qemu has plugins."""
    expected = counted(program, "library", "main")
    assert {"main", "(libm.so.6)"} < {site.function for site in expected[0].runs}
    refuse_plugins()
    assert not qemu.has_plugins(GUEST)
    assert counted(program, "library", "main") == expected


@pytest.mark.usefixtures("_either_qemu")
def test_a_thread_counts_where_its_parent_was(program):
    (region,) = counted(program, "threads", "inside")
    assert (len(region.threads), runs_in(region, "spin")) == (4, 2001 + 4001)
    (whole,) = counted(program, "threads")
    assert (whole.calls, len(whole.threads)) == (1, 6)
    assert runs_in(whole, "spin") == 801 + 2001 + 4001 + 1601


@pytest.mark.usefixtures("_either_qemu")
def test_a_block_that_a_signal_puts_off_counts_once(program):
    (region,) = counted(program, "signals")
    assert runs_in(region, "spin") == 200_001


@pytest.mark.usefixtures("_either_qemu")
def test_a_program_that_replaces_itself_is_refused(program):
    with pytest.raises(LanesmithError, match="replaces itself"):
        counted(program, "exec")


def test_without_plugins_a_fork_is_refused(program, refuse_plugins):
    refuse_plugins()
    with pytest.raises(LanesmithError, match="starts another process"):
        counted(program, "fork")


def test_bench_says_that_the_log_is_slower(program, refuse_plugins):
    command = ("bench", "--quick", "--json", "--program", program, "--", "nothing")
    assert ("slower" in lanesmith(*command).stderr) != qemu.has_plugins(GUEST)
    refuse_plugins()
    assert "slower" in lanesmith(*command).stderr


@pytest.mark.parametrize(("newest", "chosen"), [(0, None), (1, 1), (7, 7), (8, None)])
def test_an_unknown_interface_is_not_used(refuse_plugins, newest, chosen):
    assert (
        tracers.plugin_api_version(refuse_plugins(TOO_NEW.format(newest)), GUEST.header) == chosen
    )


@pytest.mark.parametrize("api_version", [2, 3, 7])
def test_the_plugin_counts_on_each_form_of_the_interface(api_version, tmp_path):
    plugin = compilers.build(
        "counter.so", "gcc", [*STRICT, *tracers.plugin_arguments(api_version, GUEST.header)]
    )
    source = Path(__file__).with_name("plugin_host.c")
    run("gcc", "-rdynamic", f"-DAPI_VERSION={api_version}", source, "-o", tmp_path / "host")
    (tmp_path / "request").touch()
    run(tmp_path / "host", plugin, f"folder={tmp_path}")
    (region,) = counts.read(tmp_path, 1)
    assert {site.code: runs for site, runs in region.runs.items()} == {NOP: 3, RET: 3}


@pytest.mark.parametrize(
    "listing",
    ["0x1000:  d503201f  nop\n0x1004:  d65f03c0  ret\n", "0x1000:  \nOBJD-T: 1f2003d5c0035fd6\n"],
    ids=["disassembled", "bytes"],
)
def test_the_reader_takes_each_form_of_listing_and_entries_in_mid_line(listing, tmp_path):
    ran = "Trace 0: 0x7f00 [00000000/0000000000001000/00000001/00000200] f\n"
    stopped = "Stopped execution of TB chain before 0x7f00 [0000000000001000] f\n"
    (tmp_path / "log").write_text(
        f"IN: f\n{listing}\n{ran}{stopped}{ran}9 futex(0){ran} = 0\n9 exit_group(0)\n"
    )
    (tmp_path / "request").touch()
    reader = compilers.build("reader", "gcc", [*STRICT, *tracers.reader_arguments(GUEST.header)])
    run("sh", "-c", '"$0" . / <log', reader, cwd=tmp_path)
    (region,) = counts.read(tmp_path, 1)
    assert {site.code: runs for site, runs in region.runs.items()} == {NOP: 2, RET: 2}
