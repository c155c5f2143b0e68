"""nginx, on loopback, in front of servers of the test's own."""

import contextlib
import os
import shutil
import socket
from pathlib import Path

from helpers import skip_outside_ci, started, wait_until

_TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


@contextlib.contextmanager
def nginx(locations):
    """Yield the port of a server block that holds these lines."""
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    program = program or skip_outside_ci("nginx is not installed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder := Path("nginx").absolute()).mkdir()
    (folder / "nginx.conf").write_text(
        f"""daemon off; master_process off; pid pid; events {{}}
        http {{
            access_log off; {" ".join(f"{kind}_temp_path {kind};" for kind in _TEMPORARY)}
            server {{ listen 127.0.0.1:{port}; {locations} }}
        }}"""
    )
    with started([program, "-p", str(folder), "-c", "nginx.conf", "-e", "error.log"]):
        wait_until((folder / "pid").exists)
        yield port
