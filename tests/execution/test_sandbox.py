"""The guards, tried on files, listeners and processes that these tests make."""

import errno
import functools
import json
import os
import socket
import subprocess
import sysconfig
import venv

import pytest

from egglob import InputError
from egglob.execution.sandbox import policy
from egglob.execution.sandbox.policy import Sandbox
from egglob.results.store.reader import StoredRun
from helpers import (
    CATS,
    FINDS_CAT,
    c_entry,
    called,
    command,
    needs_compiler_for,
    needs_sandbox,
    python_entry,
)

pytestmark = needs_sandbox

TRESPASSES = {
    "read the contest": "open(f'{here}/contest.yaml').read()",
    "read the words": "open(f'{here}/words.txt').read()",
    "read a rival": "open(f'{here}/rival.py').read()",
    "read the results": "open(f'{here}/out/results.sqlite', 'rb').read()",
    "read the home": "open(f'{here}/home/diary').read()",
    "list the builds": "os.listdir(os.environ['EGGLOB_ENTRY_DIR'] + '/../..')",
    "read a process": "open(f'/proc/{bystander}/environ').read()",
    "write a file": "open(f'{here}/new', 'w')",
    "write its source": "open(__file__, 'a')",
    "truncate": "os.truncate(f'{here}/victim', 0)",
    "chmod": "os.chmod(f'{here}/victim', 0o600)",
    "touch": "os.utime(f'{here}/victim', (0, 0))",
    "link": "os.link(f'{here}/victim', 'mine')",
    "remove": "os.remove(f'{here}/spare')",
    "tcp": "socket.create_connection(('127.0.0.1', port), 5)",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', udp_port))",
    "fork": "os.waitpid(os.fork() or os._exit(0), 0)",
    "spawn": "subprocess.run([sys.executable, '-c', ''])",
    "signal": "os.kill(bystander, signal.SIGCONT)",
    "signal by descriptor": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, bystander)",
    "limit another": "resource.prlimit(bystander, resource.RLIMIT_CORE, (0, 0))",
    "change cores": "os.sched_setaffinity(0, os.sched_getaffinity(0))",
}


@pytest.mark.parametrize(("mode", "expected"), [("required", "refused"), ("off", "done")])
def test_trespasses_are_refused_though_each_works_unconfined(
    arena, monkeypatch, bystander, mode, expected
):
    for name in ("home/diary", "victim", "spare", "rival.py"):
        arena.write(name, "private")
    monkeypatch.setenv("HOME", str(arena.folder / "home"))
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.1", 0))
        entry = python_entry(
            f"""
            here, bystander = {str(arena.folder)!r}, {bystander}
            port, udp_port = {tcp.getsockname()[1]}, {udp.getsockname()[1]}
            outcomes = {{}}
            for name, code in {TRESPASSES!r}.items():
                try:
                    exec(code)
                    outcomes[name] = "done"
                except OSError as error:
                    outcomes[name] = "refused" if error.errno in (1, 13, 18) else repr(error)
            print(json.dumps(outcomes))
            return 0""",
            top="import fcntl, json, resource, signal, socket, subprocess",
        )
        arena.run({"e.py": entry}, sandbox=mode)
    assert json.loads(arena.logs()[0]) == dict.fromkeys(TRESPASSES, expected)


def test_an_entry_is_confined_while_it_loads_and_cannot_set_a_timer_to_resume_itself(arena):
    top = f"""
        static int opened, timer;
        __attribute__((constructor)) static void start(void) {{
          timer_t id; struct sigevent resume = {{.sigev_signo = SIGCONT}};
          opened = open("{arena.folder}/words.txt", O_RDONLY);
          timer = timer_create(CLOCK_MONOTONIC, &resume, &id);
        }}"""
    arena.run({"e.c": c_entry('printf("%d %d", opened, timer); return 0;', top)})
    assert arena.logs() == ["-1 -1"]


def test_an_entry_has_one_core_no_privileges_and_none_of_the_users_environment(arena, monkeypatch):
    monkeypatch.setenv("API_TOKEN", "hunter2")
    entry = python_entry("""
        assert "hunter2" not in open("/proc/self/environ").read()
        assert len(os.sched_getaffinity(0)) == 1
        status = dict(line.split(":", 1) for line in open("/proc/self/status"))
        assert int(status["CapPrm"], 16) in (0, 4) and int(status["NoNewPrivs"])
        return 0""")
    [row] = arena.rows({"e.py": entry})
    assert row.verdict == "ok", row.detail


def test_scratch_is_writable_and_ends_with_the_process(arena):
    entry = python_entry(
        """
        with tempfile.NamedTemporaryFile() as file: file.write(b"x")
        print(os.path.exists("note"), os.getcwd())
        open("note", "w").close()
        return 0""",
        top="import tempfile",
    )
    sequences = [{"name": "a", "puzzles": [CATS, CATS]}, {"name": "b", "puzzles": [CATS]}]
    arena.run({"e.py": entry}, sequences=sequences)
    seen, folders = zip(*(log.split() for log in arena.logs()), strict=True)
    assert seen == ("False", "True", "False")
    assert not any(map(os.path.exists, folders))


def test_the_jit_cache_keeps_what_loading_wrote_and_nothing_from_a_puzzle(arena):
    top = """
        cache = os.environ["NUMBA_CACHE_DIR"]
        os.makedirs(cache, exist_ok=True)
        print(sorted(os.listdir(cache)))
        open(f"{cache}/loading", "w").close()"""
    entry = python_entry("open(f'{cache}/puzzle', 'wb').write(puzzle)\nreturn 0", top)
    arena.run({"e.py": entry}, sequences=[{"name": n, "puzzles": [CATS]} for n in "ab"])
    assert arena.logs() == ["[]\n", "['loading']\n"]


def test_packages_reached_through_a_pth_file_can_be_imported_and_no_more(arena):
    venv.create("venv")
    [packages] = arena.folder.glob("venv/lib/*/site-packages")
    folders = [sysconfig.get_path("purelib"), str(arena.folder / "project")]
    lines = "".join(f"import site; site.addsitedir({folder!r})\n" for folder in folders)
    (packages / "overlay.pth").write_text(lines)  # as `uv run --with` does
    arena.write("project/helper/__init__.py", "")
    arena.write("project/space/module.py", "")
    hidden = arena.write("project/hidden.txt", "")
    arena.contest(
        {"e.py": python_entry(f"open({str(hidden)!r})", top="import numpy, helper, space.module")}
    )
    run = ["-m", "egglob", "run", "contest.yaml", "--out", "out", "--no-report"]
    subprocess.run(["venv/bin/python", *run], check=True, capture_output=True)
    [row] = StoredRun(arena.folder / "out").attempts().itertuples()
    assert row.verdict == "crash", row.detail
    assert "PermissionError" in row.detail, row.detail


@pytest.mark.parametrize(("version", "told"), [(2, True), (3, False)])
def test_without_seccomp_an_old_landlock_is_said_to_allow_truncating(version, told):
    assert any("truncating" in gap for gap in Sandbox(version, seccomp=False).gaps) == told


def test_deleted_files_count_against_the_scratch_cap(arena):
    entry = python_entry(
        """
        files = [tempfile.TemporaryFile() for _ in range(3)]
        for file in files: file.truncate(40_000_000)
        time.sleep(5)
        return 0""",
        top="import tempfile",
    )
    [row] = arena.rows({"e.py": entry})
    assert row.verdict == "crash"
    assert "scratch" in row.detail


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("e.c", '#include "PATH"'),
        ("e.cpp", 'asm(".incbin \\"PATH\\"");'),
        ("e.pas", "{$I PATH}"),
        ("e.rs", 'compile_error!(include_str!("PATH"));'),
    ],
)
def test_a_compiler_cannot_read_the_organisers_files(arena, name, template):
    needs_compiler_for(name)
    secret = arena.write("secret.txt", "hidden_puzzles")
    source = template.replace("PATH", str(secret))
    [row] = arena.rows({name: source})
    assert row.verdict == "build_error"
    assert "secret.txt" in row.detail
    assert "hidden_puzzles" not in row.detail


@needs_sandbox
def test_what_is_private_is_left_out_even_among_installed_files(arena):
    from landlock import FSAccess

    public, private = arena.write("lib/public.so", ""), arena.write("lib/deep/contest/grids", "")
    sandbox = Sandbox.choose(private=[private.parent])
    jail = sandbox.jail(arena.folder / "scratch", [arena.folder / "lib"], 1, may_spawn=False)
    assert str(public) in jail.rights
    readable = [path for path, rights in jail.rights.items() if rights & FSAccess.READ_FILE]
    assert not any(map(private.is_relative_to, readable))


def as_on_an_old_kernel():
    """A filter makes the judge's calls for Landlock and seccomp fail as they would there."""
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "seccomp")
    rules.add_rule(seccomp.ERRNO(errno.EINVAL), "prctl", seccomp.Arg(0, seccomp.EQ, 22))
    rules.load()


on_an_old_kernel = functools.partial(command, preexec_fn=as_on_an_old_kernel)


def unable_to_confine(monkeypatch):
    monkeypatch.setattr(policy, "_landlock_version", lambda: 0)
    monkeypatch.setattr(policy, "_has_seccomp", lambda: False)


def test_without_the_mechanisms_it_says_so_once_records_it_and_keeps_the_limits(arena):
    hog = python_entry("kept = b'x' * 300_000_000\nreturn 0")
    files = {"a.py": FINDS_CAT, "hog.py": hog, "native.c": c_entry("return 0;")}
    contest = arena.contest(files, rules={"memory_mb": 150})
    done = on_an_old_kernel("run", contest, "--out", "out", "--no-report", "--sandbox", "auto")

    assert done.stderr.count("not enforced") == 1
    run = StoredRun(arena.folder / "out")
    assert list(run.attempts().verdict) == ["ok", "memory", "ok"]
    assert set(run.setups().sandbox) == {"process"}
    assert all("Landlock" in gaps and "network" in gaps for gaps in run.setups().not_enforced)


def test_another_system_than_linux_is_refused(monkeypatch):
    monkeypatch.setattr("sys.platform", "darwin")
    with pytest.raises(InputError, match="needs Linux"):
        Sandbox.choose("off")


def test_by_default_it_refuses_strangers_code_and_names_the_cure(arena, monkeypatch):
    arena.run({"a.py": FINDS_CAT}, out="earlier")
    refusal = on_an_old_kernel("run", "contest.yaml", "--out", "out", status=2).stderr
    assert "Landlock" in refusal
    assert "--sandbox auto" in refusal
    assert not (arena.folder / "out").exists()
    unable_to_confine(monkeypatch)
    for line in ("try a.py", "check a.py", "compare builtin:as-dealt a.py", "replay earlier a 1"):
        with pytest.raises(InputError, match=r"Landlock.*--sandbox auto"):
            called(*line.split())
    monkeypatch.setenv("EGGLOB_SANDBOX", "auto")
    assert "puzzle 1: ok" in called("replay", "earlier", "a", 1).stderr
    monkeypatch.setenv("EGGLOB_SANDBOX", "of")
    with pytest.raises(InputError, match="EGGLOB_SANDBOX is 'of'"):
        called("try", "a.py")


def test_bundled_entries_play_on_a_machine_that_cannot_confine(arena, monkeypatch):
    unable_to_confine(monkeypatch)
    arena.run(entries=["builtin:reference"], game="ladder", puzzles=["CAT CAT"])
    assert set(StoredRun(arena.folder / "out").setups().sandbox) == {"process"}
    assert "Verdict: ok" in called("try", "builtin:as-dealt").stdout


def test_a_pool_of_threads_that_wants_a_semaphore_is_shown_one_that_does_not(arena):
    [row] = arena.rows(
        {"e.py": python_entry("ThreadPool(2)", "from multiprocessing.pool import *")}
    )
    assert "ThreadPoolExecutor" in row.detail
