"""What a recording says about itself, and what it must not."""

import datetime
import os
import shlex
import shutil
import signal
import time
import unittest

from described import Described, unpacked
from harness import FLOWPROF, program

CAMERA, WORKLOAD = program("metadata_camera"), program("workload")


def context_in(metadata):
    return {key for key in metadata if key.startswith("context.")}


class Context(Described):
    def test_a_command_is_described(self):
        copy = self.folder / "camera"
        shutil.copy(CAMERA, copy)
        os.utime(copy, (0, 1_000_000_000))
        before = time.time()
        self.record("camera", "it's", "", "a b", env={"PATH": f"/nowhere:{self.folder}"})
        after, found = time.time(), self.metadata()
        self.assertLessEqual({
            "context.executable": str(copy.resolve()),
            "context.executable_modified": "2001-09-09T01:46:40Z",
            "context.build_id": "0123456789abcdef",
            "context.uname": " ".join(os.uname()),
            "context.host": os.uname().nodename,
            "context.cores": str(os.sysconf("SC_NPROCESSORS_ONLN")),
            "flowprof.collector": "launched", "flowprof.instrumentation": "api",
            "flowprof.format_version": "1", "flowprof.events_lost": "0"}.items(), found.items())
        self.assertEqual(shlex.split(found["context.arguments"]), ["camera", "it's", "", "a b"])
        start = datetime.datetime.strptime(found["context.start"], "%Y-%m-%dT%H:%M:%S%z")
        self.assertBetween(start.timestamp(), before - 1, after)
        self.assertIn("context.cpu", found)

    def test_every_kind_of_recording_has_its_duration(self):
        for flags in ([], ["--rotate", "1M"], ["--keep", "5s"]):
            before = time.monotonic()
            self.record(WORKLOAD, "spans=1", "nap=200", flags=flags)
            path, = self.folder.glob("*.flowprof")
            duration = self.metadata(path)["context.duration"]
            self.assertBetween(float(duration.removesuffix("s")), 0.2, time.monotonic() - before)
            path.unlink()

    def test_an_attached_process_is_described(self):
        process = self.start_program(WORKLOAD, "await-interrupt")
        process.stdout.readline()
        self.flowprof("record", "-o", self.trace, "-p", process.pid, "--duration", "20ms")
        process.send_signal(signal.SIGINT)
        found = self.metadata()
        self.assertEqual(shlex.split(found["context.arguments"]), [WORKLOAD, "await-interrupt"])
        self.assertEqual((found["context.executable"], found["flowprof.collector"]),
                         (os.path.realpath(WORKLOAD), "attached"))

    def test_a_program_that_records_itself_is_described(self):
        self.run_program(CAMERA, self.trace, "context", "--token", "hunter2")
        found = self.metadata()
        self.assertEqual((found["context.build_id"], found["flowprof.collector"]),
                         ("0123456789abcdef", "in-process"))
        self.assertNotIn(b"hunter2", unpacked(self.trace))

    def test_context_can_be_turned_off(self):
        self.record(CAMERA, flags=["--no-context", "--metadata", "site=lab"])
        self.assertEqual((context_in(self.metadata()), self.metadata()["site"]), (set(), "lab"))
        self.run_program(CAMERA, self.trace, "no-context")
        self.assertEqual(context_in(self.metadata()), set())

    def test_neither_passwords_nor_the_environment_are_stored(self):
        self.record(CAMERA, "rtsp://u:hunter2@cam", "--password", "hunter2", "user-pw=a hunter2",
                    flags=["--metadata", "feed=srt://h?passphrase=hunter2"],
                    env={"FAVOURITE": "hunter2"})
        self.assertNotIn(b"hunter", unpacked(self.trace))
        found = self.metadata()
        self.assertEqual(shlex.split(found["context.arguments"])[1:],
                         ["rtsp://u:***@cam", "--password", "***", "user-pw=***"])
        self.assertEqual((found["camera"], found["db_password"]), ("rtsp://admin:***@cam/1", "***"))

    def test_stages_that_differ_only_in_a_password_stay_apart(self):
        self.record(CAMERA)
        self.assertEqual({stage["name"]: stage["calls"] for stage in self.summary()["stages"]},
                         {"http://cam/live?token=***": 1, "http://cam/live?token=*** (2)": 2})

    def test_a_program_cannot_set_features(self):
        self.record(CAMERA)
        self.assertIn(self.metadata()["flowprof.clock"], ("counter", "monotonic"))

    def test_lost_events_are_counted_as_the_summary_counts_them(self):
        recorder = self.start_program(FLOWPROF, "record", "-q", "-o", self.trace, "--pool", "64K",
                                      "--", WORKLOAD, "spans=1000000")
        recorder.communicate()
        lost = self.summary()["lost_events"]
        self.assertGreater(lost, 0)
        self.assertEqual(int(self.metadata()["flowprof.events_lost"]), lost)

    def test_the_proposals_spellings(self):
        self.record(CAMERA, flags=["-metadata=a,b=c,d", "-metadata", "e=f,g", "--metadata=h,i",
                                   "--metadata", "j,k=l"])
        self.assertLessEqual({"a": "b=c,d", "e": "f,g", "h": "i", "j,k": "l"}.items(),
                             self.metadata().items())
        self.flowprof("merge", f"-weighted-input=3,{self.trace}", "-metadata=m,n", "-o", "all")
        merged = self.info("all")
        self.assertEqual((merged["metadata"]["m"], merged["runs"][0]["weight"]), ("n", 3))


if __name__ == "__main__":
    unittest.main()
