"""Network cameras, with made-up RTP packets that come from files."""

import struct
import unittest

from pipelines import Case

TICKS_PER_MS = 90


def packet(ms, sender=1, kind=96):
    """Timestamps wrap round 50 ms after the first."""
    return struct.pack("!BBHII", 0x80, kind, 0, (ms - 50) * TICKS_PER_MS % 2**32, sender) + b"data"


class Cameras(Case):
    def source(self, name, packets, caps="application/x-rtp,media=video,clock-rate=90000"):
        for number, data in enumerate(packets):
            (self.folder / f"{name}{number}").write_bytes(data)
        return f"multifilesrc name={name} location={name}%d caps={caps}"

    def test_a_frame_is_born_once_however_its_packets_come(self):
        report, stray = packet(7, kind=200), b"ping"
        packets = [packet(0), packet(0), packet(40), packet(0), report, packet(40), stray,
                   packet(120), packet(80), packet(80, sender=2)]
        run = self.drive(f"{self.source('camera', packets)} ! fakesink name=end")
        self.assertFates(run.source(), 5, arrived=5)
        self.assertEqual(run.stage("end")["calls"], len(packets))

    def lags(self, times):
        """Of frames that are read 20 ms apart, or more."""
        run = self.drive(f"{self.source('camera', map(packet, times))} ! identity sleep-time=20000 "
                         "! fakesink name=end")
        return [event["value"] for event in run.events if event["kind"] == "born"]

    def test_lag_follows_the_timestamps(self):
        lags = self.lags([0, 10, 20, 30, 40, 60, 55, 9000, -9000])
        self.assertMs(lags[0], 0, 10)
        self.assertMs(lags[4], 40, 1000)
        self.assertMs(lags[5] - lags[4], -1, 1000)  # across the wrap
        self.assertMs(lags[6] - lags[5], -10, 10)  # a B-frame
        self.assertMs(max(lags[7:]), 0, 10)  # jumps

    def test_sources_go_by_the_name_of_their_camera(self):
        packets = [packet(0), packet(0), packet(40)]
        run = self.drive(
            f"pipeline.( standincamera.( name=gate {self.source('a', packets)} ! fakesink name=end "
            f"{self.source('b', packets, 'application/x-rtp,media=audio')} ! fakesink name=ear "
            f"{self.source('c', packets, 'application/x-rtcp')} ! fakesink "
            "fakesrc num-buffers=5 ! fakesink ) )")
        self.assertEqual(run.paths(), {("gate", "end"): 2, ("gate.audio", "ear"): 3})
        self.assertEqual(run.stage("gate")["type"], "standincamera")


if __name__ == "__main__":
    unittest.main()
