"""Records spans with LTTng-UST, under a session daemon that lives for just that."""

import re
import signal
import tempfile
from functools import partial
from pathlib import Path

from harness.figures import Sample, Unknown
from harness.flowprof import Bench
from harness.isolation import isolated
from harness.process import Process, run

SMALLEST_SPAN_BYTES = 2 * 4  # two events, each with no less than a compact header
DAEMON_START_S = 10


def lttng(home: Path, words: str) -> str:
    command = ["lttng", "--no-sessiond", "--mi=xml", *words.split()]
    return run(command, {"LTTNG_HOME": str(home)}).output.decode()


def start_session(home: Path) -> None:
    lttng(home, "create bench")
    lttng(home, "enable-channel --userspace --subbuf-size=4M --num-subbuf=8 spans")
    lttng(home, "enable-event --userspace --channel=spans bench:*")
    lttng(home, "add-context --userspace --channel=spans --type=vtid")
    lttng(home, "start")


def end_session(home: Path, spans: int) -> None:
    lttng(home, "stop")
    discarded = re.findall(r"<discarded_events>(\d+)", lttng(home, "list bench"))
    lttng(home, "destroy")
    if discarded != ["0"]:
        raise Unknown(f"LTTng discarded events: {', '.join(discarded) or 'it may have'}")
    size = sum(stream.stat().st_size for stream in home.rglob("spans_*[0-9]"))
    if size < spans * SMALLEST_SPAN_BYTES:
        raise Unknown(f"LTTng's {size:,} bytes cannot hold {spans:,} spans")


def record(bench: Bench, spans: int) -> Sample:
    ready = {signal.SIGUSR1}
    signal.signal(signal.SIGUSR1, lambda *_: None)
    daemon_command = ["lttng-sessiond", "--no-kernel", "--sig-parent", "--group=root"]
    with tempfile.TemporaryDirectory(dir=bench.scratch) as home:
        with Process(daemon_command, {"LTTNG_HOME": home}) as daemon:
            # Blocked only now, or the daemon would inherit that.
            signal.pthread_sigmask(signal.SIG_BLOCK, ready)
            if not signal.sigtimedwait(ready, DAEMON_START_S):
                daemon.stop()
                raise Unknown("lttng-sessiond did not come up")
            start_session(Path(home))
            program = run([bench.program("spans_lttng"), spans], {"LTTNG_HOME": home})
            end_session(Path(home), spans)
            return {"thread_ns": program.fact("thread_ns"),
                    "all_ns": program.cpu_ns + daemon.stop().cpu_ns}


def cost(bench: Bench, spans: int) -> Sample:
    if not bench.program("spans_lttng").exists():
        raise Unknown("the build found no LTTng-UST 2.13 or later (liblttng-ust-dev)")
    return isolated(partial(record, bench, spans))
