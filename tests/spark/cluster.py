"""Spark from conda-forge, as a cluster of two executors that listens on loopback alone."""

import contextlib
import os
import pathlib
import shutil
import signal
import subprocess
import sys

import harness

PREFIX = pathlib.Path(os.environ.get("FLOWPROF_SPARK_ENV", harness.BUILD / "spark-env"))
CLUSTER = "local-cluster[2,1,1024]"
TIMEOUT = 600
QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData"


def install_or_skip():
    if (PREFIX / "bin/spark-submit").exists():
        return
    if not shutil.which("micromamba"):
        print("skipped: micromamba is not on PATH")
        sys.exit(77)
    subprocess.run(["micromamba", "create", "-y", "-q", "-p", PREFIX, "--override-channels",
                    "-c", "conda-forge", "pyspark", "openjdk=17", "python=3.11"], check=True)


def session_lives(session):
    """Python's workers leave the process group, and end once their executor has."""
    for path in pathlib.Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            state, _, _, its_session = path.read_text().rpartition(")")[2].split()[:4]
            if state != "Z" and int(its_session) == session:
                return True
    return False


class Spark:
    """Its home is made of links, since a cluster's workers write there."""

    def __init__(self, folder):
        self.folder, self.home, scratch = folder, folder / "spark-home", folder / "spark-scratch"
        (self.home / "conf").mkdir(parents=True)
        scratch.mkdir()
        for part in "bin", "jars", "python":
            (self.home / part).symlink_to(PREFIX / "lib/python3.11/site-packages/pyspark" / part)
        java = f"{QUICK_START} -Djava.io.tmpdir={scratch} -Djava.net.preferIPv4Stack=true"
        (self.home / "conf/spark-defaults.conf").write_text(f"""
            spark.ui.enabled false
            spark.driver.host 127.0.0.1
            spark.driver.bindAddress 127.0.0.1
            spark.driver.extraJavaOptions {java}
            spark.executor.extraJavaOptions {java}
            spark.scheduler.minRegisteredResourcesRatio 1
            spark.cores.max 2
            spark.sql.shuffle.partitions 2
        """)
        self.env = {
            **os.environ, "PATH": f"{PREFIX}/bin:{os.environ['PATH']}", "PYTHONPATH": "",
            "JAVA_HOME": f"{PREFIX}/lib/jvm", "PYSPARK_PYTHON": f"{PREFIX}/bin/python",
            "SPARK_HOME": str(self.home), "SPARK_SCALA_VERSION": "2.13",
            "SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
        }

    def submit(self, *words, master=CLUSTER):
        """Nothing that it starts outlives it. Python's output is all in `stdout`."""
        argv = [self.home / "bin/spark-submit", "--master", master, *words]
        with subprocess.Popen(argv, cwd=self.folder, env=self.env, start_new_session=True,
                              encoding="utf-8", stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE) as process:
            try:
                out, log = process.communicate(timeout=TIMEOUT)
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                harness.wait_until(lambda: not session_lives(process.pid), "Spark's end")
        return subprocess.CompletedProcess(argv, process.returncode, out, log)
