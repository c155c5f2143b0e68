"""Build, confine, call and time strangers' code. Reports facts; knows no game and no score.

    judge                   build.py, worker.py; a watchdog thread for each worker
    |-- chaperone           chaperone.py: ends the compiler if the judge dies
    |   `-- compiler        confined
    `-- worker              host.py, with the entry loaded into it; confined, on one core

Judge and worker share a block of memory (protocol.py) and no descriptor but the log. The judge
writes a request there and sends SIGCONT. The worker writes its reply and stops itself, which the
judge sees in wait(). So every thread of an entry is frozen whenever the judge reads or writes.
"""
