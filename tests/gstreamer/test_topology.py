"""The graph: bins, queues, demuxers, and elements that come and go."""

import re
import unittest

import harness
from pipelines import LIBRARIES, X264, Case, camera

FILE = camera(20, live=False)


class Topology(Case):
    def test_bins_and_ghost_pads_are_no_stages(self):
        run = self.drive(f"{FILE} ! bin.( name=outer bin.( name=inner identity name=step ) ) "
                         "! fakesink name=end")
        self.assertEqual({row["name"]: row["calls"] for row in run.summary["stages"]},
                         {"camera": 20, "capsfilter0": 20, "step": 20, "end": 20})
        self.assertRegex(run.stage("step")["scope"], r"^gst_drive\[\d+\]/pipeline0/outer/inner$")
        self.assertEqual(run.stage("step")["type"], "identity")
        self.assertFates(run.source(), 20, arrived=20)

    def test_a_buffer_that_passes_through_stays_one_item(self):
        run = self.drive("fakesrc name=camera num-buffers=20 ! identity ! queue ! identity "
                         "! fakesink")
        self.assertFates(run.source(), 20, arrived=20)
        self.assertNotIn("derived", {event["kind"] for event in run.events})

    def test_queues_are_streams_with_ends_and_bounds(self):
        for queue, name in (("queue", "q"), ("queue2", "q"), ("multiqueue", "q.sink_0")):
            with self.subTest(queue):
                run = self.drive(
                    f"{FILE} ! identity name=before ! {queue} name=q max-size-buffers=3 "
                    "max-size-bytes=9000000 max-size-time=7000000000 "
                    "! bin.( identity name=after sleep-time=5000 ) ! fakesink")
                stream = run.stream(name)
                self.assertEqual(
                    [stream[key] for key in ("from", "to", "capacity", "capacity_bytes",
                                             "capacity_ns", "when_full")],
                    ["before", "after", 3, 9000000, 7000000000, 0])
                self.assertFates(run.source(), 20, arrived=20)
                self.assertMs(run.waited("full", name), 40, 1000)

    def test_multiqueue_keeps_its_pairs_apart(self):
        run = self.drive(f"multiqueue name=q {FILE} ! q.sink_0 q.src_0 ! fakesink name=end "
                         f"{camera(9, 'other', False)} ! q.sink_1 q.src_1 ! fakesink name=far")
        self.assertEqual(run.paths(), {("camera", "end"): 20, ("other", "far"): 9})

    def test_muxers_that_copy(self):
        for muxer in ("mpegtsmux", "flvmux"):
            with self.subTest(muxer):
                run = self.drive(
                    f"{camera(20)} ! {X264} tune=zerolatency ! h264parse ! {muxer} name=mux "
                    "! fakesink name=end audiotestsrc name=mic is-live=true num-buffers=28 "
                    "! audioconvert ! avenc_aac ! aacparse ! mux.")
                # A last input is placed by a later output, or by an EOS that may come after it.
                self.assertBetween(run.path()["items"], 19, 20)
                self.assertBetween(run.path("mic")["items"], 26, 28)
                self.assertEqual(run.drops(), {})
                self.assertMs(run.path()["latency_p50_ns"], 0, 120)

    def test_muxers_that_give_few_clues(self):
        for muxer in ("vp8enc deadline=1 ! oggmux", f"{X264} ! mp4mux faststart=true"):
            with self.subTest(muxer):
                run = self.drive(f"{FILE} ! {muxer} ! filesink location=out")
                self.assertFates(run.source(), 20, arrived=20)

    def test_recorder_that_starts_new_files(self):
        run = self.drive(f"{FILE} ! {X264} key-int-max=5 ! h264parse "
                         "! splitmuxsink location=part%d.mp4 max-size-time=200000000")
        self.assertGreater(len(list(self.folder.glob("part*"))), 2)
        self.assertFates(run.source(), 20, arrived=20)

    @unittest.skipIf(LIBRARIES, "conda-forge has no Theora")
    def test_headers_are_no_dropped_frames(self):
        self.drive(f"{FILE} ! theoraenc ! oggmux ! filesink location=out")
        run = self.drive("filesrc location=out ! oggdemux ! theoradec ! fakesink name=end")
        self.assertEqual(run.stage("end")["calls"], 20)
        self.assertEqual(run.drops(), {})

    def test_audio_mixer(self):
        run = self.drive("audiomixer name=mix ! fakesink name=end "
                         "audiotestsrc name=short num-buffers=90 samplesperbuffer=100 ! mix. "
                         "audiotestsrc name=long num-buffers=9 samplesperbuffer=3000 ! mix.")
        self.assertEqual(run.paths(), {("short", "end"): 90, ("long", "end"): 9})

    def test_bytes_end_at_a_demuxer_and_frames_begin(self):
        self.make_movie(20, "matroskamux")
        run = self.drive("pushfilesrc location=movie ! matroskademux name=d d.video_0 "
                         "! avdec_h264 ! fakesink name=end")
        self.assertEqual(run.path("d.video_0")["items"], 20)
        chunks = -(-(self.folder / "movie").stat().st_size // 4096)
        self.assertEqual(run.path("real-filesrc", "d")["items"], chunks)

    def test_parser_cuts_frames_without_timestamps(self):
        self.drive(f"{FILE} ! {X264} ! video/x-h264,stream-format=byte-stream "
                   "! filesink location=raw")
        for link in ("!", "! identity drop-probability=0 ! queue !"):
            with self.subTest(link):
                run = self.drive(f"filesrc location=raw {link} h264parse name=parser ! avdec_h264 "
                                 "! fakesink name=end")
                self.assertFates(run.source("parser.src"), 20, arrived=20)

    def test_decodebin(self):
        self.make_movie(20, "mpegtsmux")
        run = self.drive("filesrc location=movie ! decodebin ! video/x-raw ! fakesink name=end")
        self.assertEqual([items for (_, sink), items in run.paths().items() if sink == "end"], [20])

    def test_the_graph_leads_from_a_file_to_whatever_pulls_it(self):
        self.make_movie(5)
        for reader, chain in (
                ("qtdemux name=d d.video_0", ["file", "file.src", "d"]),
                ("decodebin ! video/x-raw", ["file", "file.src", "typefind", "typefind.src",
                                             "qtdemux0"])):
            with self.subTest(reader):
                self.drive(f"filesrc name=file location=movie ! {reader} ! fakesink")
                self.flowprof("convert", self.trace, "--to", "dot", "-o", "graph")
                graph = (self.folder / "graph").read_text()
                names = dict(re.findall(r'  (n\d+) \[label=\W*([\w.]+)', graph))
                links = {(names[a], names[b]) for a, b in re.findall(r"(n\d+) -> (n\d+)", graph)}
                self.assertEqual({link for link in links if set(link) <= set(chain)},
                                 set(zip(chain, chain[1:])))

    def test_playbin(self):
        self.make_movie(20)
        # playbin3 links a pad in the middle of each stream's first push.
        for player, unseen in (("playbin", 0), ("playbin3", 1)):
            with self.subTest(player):
                run = self.drive(
                    f'{player} uri={(self.folder / "movie").as_uri()} '
                    'video-sink="fakesink name=end sync=true" audio-sink="fakesink sync=true"',
                    untraced=2 * unseen)
                self.assertBetween(run.path("qtdemux0.video_0")["items"], 20 - unseen, 20)
                self.assertEqual(run.drops(), {})
                self.assertIsNone(run.summary["bottleneck"])

    def test_pipelines_with_the_same_names(self):
        run = self.scenario("namesakes")
        self.assertEqual(list(run.paths().values()), [30, 30])

    def test_branches_come_and_go_in_bounded_memory(self):
        run = self.scenario("churn")
        branch = [row for row in run.summary["stages"] if row["scope"].endswith("/branch")]
        self.assertGreater(min(row["calls"] for row in branch), 100)
        if not harness.SANITIZERS:
            self.assertLess(int(run.output), 400 * 100)  # one record of a pad is 500 bytes


if __name__ == "__main__":
    unittest.main()
