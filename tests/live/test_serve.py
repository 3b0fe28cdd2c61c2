"""`serve` and `record --listen`, with real programs and real sockets on loopback."""

import contextlib
import http.client
import signal
import socket
import subprocess
import time
import unittest

from figures import Server, cameras, parse_samples, sample
from harness import BUILD, MS, TIMEOUT, Case, named, program

TWO = "gate", 50, 2, 'a "yard"\n', 20, 15


def source(figures, name):
    return named(figures["sources"], name)


class Serving(Case):
    def test_every_route_and_a_source_that_stops(self):
        server = Server(self, *cameras(*TWO))
        self.assertIn("http://127.0.0.1:", server.greeting)
        found = server.settled()
        self.assertBetween(source(found, "gate")["fps"], 35, 65)
        self.assertBetween(source(found, TWO[3])["latency_p50_ns"], 15 * MS, 45 * MS)
        self.assertBetween(named(found["stages"], "detect")["fps"], 50, 90)
        self.assertGreater(found["metrics-info"]["system-stats"]["RAM_gb"], 0)

        stream, = server.json("/api/v1/model/status?source_id=11")["model-status"]["streams"]
        self.assertEqual([stream["model"][key] for key in ("name", "version", "latency_ms")],
                         ["cars", "2", 15])
        status = server.json("/api/v1/model/status?stream=a%20%22yard%22%0A")["model-status"]
        self.assertEqual([row["camera_id"] for row in status["streams"]], [TWO[3]])
        self.assertEqual(len(server.json("/api/v1/model/status")["model-status"]["streams"]), 4)

        scrape = server.request("/metrics")
        self.assertIn("version=0.0.4", scrape.getheader("Content-Type"))
        self.assertEqual(sample(parse_samples(scrape.text), "flowprof_source_stalled",
                                source=TWO[3]), 0)
        self.assertIn("fps_metrics{", server.request("/api/v1/metrics",
                                                     headers={"Accept": "text/plain"}).text)
        self.assertEqual(server.request("/healthz").text, "ok\n")
        self.assertIn("/metrics", server.request("/").text)

        server.order("s")
        found = server.figures_once(lambda found: source(found, "gate")["state"] == "stalled" ==
                                    source(found, "10")["state"], "the stall")
        self.assertEqual(source(found, TWO[3])["state"], "flowing")
        server.order("c")
        server.figures_once(lambda found: source(found, "10")["state"] == "ended", "the clearing")
        self.assertEqual(server.finish(), 7)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_record_serves_the_counts_that_it_stores(self):
        server = Server(self, "-q", "-o", self.trace, *cameras("gate", 100, 1), command="record")
        server.figures_once(lambda found: found["paths"], "frames")
        server.order("s")
        live = server.figures_once(lambda found: found["paths"][0]["state"] == "stalled", "the end")
        self.assertEqual(server.finish(), 7)
        stored = self.summary()
        for table, key in ("paths", "items"), ("stages", "calls"), ("drops", "items"):
            self.assertEqual(live[table][0][key], stored[table][0][key])
        self.assertEqual(live["models"][0]["frames"], stored["paths"][0]["items"])

    def test_a_process_that_has_gone_is_not_stalled(self):
        server = Server(self, "--window", "1s", "--", "sh", "-c",
                        f"sleep 0.1 | {program('live_cameras')} gate 100 1; cat")
        found = server.figures_once(
            lambda found: [row["state"] for row in found["sources"]] == ["ended"] * 2, "the end")
        samples = parse_samples(server.request("/metrics").text)
        self.assertIsNone(sample(samples, "flowprof_source_stalled", source="gate"))
        self.assertEqual(sample(samples, "flowprof_model_frames_total", model="cars", version="2"),
                         source(found, "gate")["items"])

    def test_attaching(self):
        target = self.start_program(program("live_cameras"), "gate", 50, 2, stdin=subprocess.PIPE)
        self.assertEqual(target.stdout.readline(), "running\n")
        server = Server(self, "--window", "1s", "-p", target.pid)
        found = server.settled()
        self.assertBetween(source(found, "gate")["fps"], 35, 65)
        self.assertBetween(found["models"][0]["fps"], 35, 65)
        server.process.send_signal(signal.SIGINT)
        self.assertEqual(server.process.wait(TIMEOUT), 0)
        self.assertIsNone(target.poll())

    def test_a_bad_address_or_window_runs_nothing_and_spoils_no_file(self):
        with socket.create_server(("127.0.0.1", 0)) as taken:
            self.trace.write_text("precious")
            for flags, complaint in [
                (["--listen", taken.getsockname()[1]], "in use; choose another port"),
                (["--listen", "65536"], "give PORT"), (["--listen", "127.0.0.1"], "give PORT"),
                (["--listen", "::1:80"], "give PORT"), (["--listen", ""], "give PORT"),
                (["--listen", "0", "--window", "200ms"], "from 1s to 60s"),
            ]:
                for command in ["serve"], ["record", "-o", self.trace]:
                    done = self.flowprof(*command, *flags, "touch", "ran", status=2)
                    self.assertRegex(done.stderr, rf"\Aflowprof: .*{complaint}.*\n\Z")
        self.assertEqual([path.read_text() for path in self.folder.iterdir()], ["precious"])

    def test_the_command_does_not_inherit_the_socket(self):
        listing = self.flowprof("serve", "--listen", "0", "ls", "-l", "/proc/self/fd").stdout
        self.assertNotRegex(listing, r" ([3-9]|\d\d+) -> (socket|anon_inode)")


class WithClients(Case):
    def setUp(self):
        super().setUp()
        self.server = Server(self, *cameras("gate", 100, 1))

    def connect(self):
        client = socket.create_connection(("127.0.0.1", self.server.port), TIMEOUT)
        self.addCleanup(client.close)
        return client

    def assertUnharmed(self):
        events = self.server.json()["events"]
        found = self.server.figures_once(lambda found: found["events"] > events, "more events")
        self.assertEqual((found["lost_events"], self.server.finish()), (0, 7))


class Clients(WithClients):
    def test_it_is_read_only(self):
        for method in "POST", "PUT", "DELETE":
            response = self.server.request("/api/v1/model/status", method, body="{}")
            self.assertEqual((response.status, response.getheader("Allow")), (405, "GET, HEAD"))
        self.assertEqual(self.server.request("/api/v1/model/load").status, 404)
        head = self.server.request("/metrics", "HEAD")
        self.assertEqual((head.status, head.text), (200, ""))

    def test_a_connection_serves_many_requests(self):
        connection = http.client.HTTPConnection("127.0.0.1", self.server.port)
        self.addCleanup(connection.close)
        for _ in range(3):
            connection.request("GET", "/metrics")
            response = connection.getresponse()
            self.assertTrue(response.read() and not response.will_close)

    def test_malformed_requests(self):
        for request in [b"\xfe\xff", b"GET", b"GET /x%00%z?=&&model HTTP/1.1", b"GET / HTTP/9.9",
                        b"GET /" + b"a" * 100000, b"GET / HTTP/1.1\r\nContent-Length: -1"]:
            client = self.connect()
            with contextlib.suppress(ConnectionError):
                client.sendall(request + b"\r\n\r\n")
                self.assertNotIn(b" 200 ", client.recv(100))
        for request in b"\0\r\n", b"GET /me", b"GET /metrics HTTP/1.1\r\n\r\n":
            with self.connect() as client:
                client.sendall(request)  # and leaves without its answer
        self.assertUnharmed()

    def test_slow_clients_cannot_shut_out_a_scrape(self):
        slow = [self.connect() for _ in range(100)]
        for client in slow[50:]:
            client.sendall(b"GET /metr")
        started = time.monotonic()
        self.assertEqual(self.server.request("/healthz").status, 200)
        self.assertEqual(slow[0].recv(1), b"")
        self.assertLess(time.monotonic() - started, 9)  # so it was not the time limit
        self.assertUnharmed()


class Patience(WithClients):
    def test_a_client_that_trickles_is_cut_off(self):
        client, started = self.connect(), time.monotonic()
        with self.assertRaises(ConnectionError):
            for _ in range(300):
                client.sendall(b"G")
                time.sleep(0.1)
        self.assertGreater(time.monotonic() - started, 9)
        self.assertUnharmed()


class GStreamer(Case):
    def test_a_batching_pipeline_needs_no_code(self):
        camera = "videotestsrc is-live=true name={} ! video/x-raw,width=64,height=48,framerate={}/1"
        server = Server(
            self, "--window", "1s", "--", program("gst_drive"),
            "standinmux name=mux ! standininfer name=pgie unique-id=1 sleep-time=4000 "
            "model-engine-file=/models/cars.engine ! fakesink name=end async=false "
            f"{camera.format('gate', 30)} ! mux.sink_0 {camera.format('yard', 10)} ! mux.sink_3",
            "state:playing", "sleep:100000",
            env={"GST_REGISTRY": str(BUILD / "gst-registry.bin")})
        self.addCleanup(server.process.wait)
        self.addCleanup(server.process.terminate)
        # The muxer waits 50 ms for the slower camera, so a batch leaves 20 times a second.
        self.assertBetween(source(server.settled(), "gate")["delivered_fps"], 13, 27)
        stream, = server.json("/api/v1/model/status?source_id=3")["model-status"]["streams"]
        self.assertEqual((stream["camera_id"], stream["model"]["name"]), ("yard", "cars"))
        self.assertBetween(stream["model"]["fps"], 6, 14)
        self.assertBetween(stream["model"]["latency_ms"], 4, 100)


if __name__ == "__main__":
    unittest.main()
