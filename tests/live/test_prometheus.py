"""The distribution's Prometheus scrapes two pipelines, and judges the rules and the dashboard."""

import http.client
import json
import shutil
import socket
import unittest
import urllib.parse

from figures import Replays, Server, Trace, cameras
from harness import BUILD, SOURCE, wait_until
from test_pages import AWKWARD, deepstream

MONITORING = SOURCE / "monitoring"
RANGE = "8s"
STANDIN_GPU = {"LD_LIBRARY_PATH": str(BUILD / "standins/new"), "FLOWPROF_GPU": "",
               "STANDIN_GPUS": "w"}


@unittest.skipUnless(shutil.which("promtool"), "needs the package prometheus")
class Promtool(Replays):
    def test_the_metrics(self):
        awkward = Trace()
        for name in [*AWKWARD, "bad\udcff"]:
            awkward.camera(name, range(0, 8000, 100), stage=name + " stage")
        for trace in deepstream(), awkward:
            page = self.page(trace, 8000, "prometheus", env={"GPUS": "2"})
            self.run_program("promtool", "check", "metrics", input=page)

    def test_the_rules(self):
        self.run_program("promtool", "check", "rules", "--lint-fatal", MONITORING / "alerts.yml")
        self.run_program("promtool", "test", "rules", SOURCE / "tests/live/alerts_test.yml")


@unittest.skipUnless(shutil.which("prometheus"), "needs the package prometheus")
class Scraping(Replays):
    def start_prometheus(self, *servers):
        (self.folder / "prometheus.yml").write_text(json.dumps({
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": [str(MONITORING / "alerts.yml")],
            "scrape_configs": [{"job_name": "flowprof", "static_configs": [
                {"targets": [f"127.0.0.1:{server.port}" for server in servers]}]}]}))
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        process = self.start_program(
            "prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=data",
            f"--web.listen-address=127.0.0.1:{self.port}")
        self.assertTrue(any("ready to receive" in line for line in process.stderr))

    def ask(self, path, **query):
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        connection.request("GET", f"/api/v1/{path}?{urllib.parse.urlencode(query)}")
        answer = json.load(connection.getresponse())
        connection.close()
        self.assertEqual(answer["status"], "success", f"{query}: {answer}")
        return answer["data"]

    def query(self, expression, by=None):
        return {row["metric"].get(by): float(row["value"][1])
                for row in self.ask("query", query=expression)["result"]}

    def test_two_pipelines(self):
        first = Server(self, *cameras("gate", 50, 1, 'a "yard"\n', 25, 4), env=STANDIN_GPU)
        second = Server(self, *cameras("dock", 10, 200))  # it manages only 5 fps
        self.start_prometheus(first, second)
        wait_until(lambda: self.query("count(count_over_time(up[1m]) > 10)") == {None: 2},
                   "scrapes")
        self.assertEqual(self.query("min(min_over_time(up[1m]))"), {None: 1})

        rates = self.query(f"rate(flowprof_path_items_total[{RANGE}])", "source")
        for name, fps in ("gate", 50), ('a "yard"\n', 25), ("dock", 5):
            self.assertAlmostEqual(rates[name] / fps, 1, delta=0.1)
        self.assertAlmostEqual(self.query(f"sum(rate(flowprof_model_frames_total[{RANGE}]))")[None],
                               80, delta=8)
        # One frame in sixteen is the second pipeline's, so the p99 is its and the median is not.
        buckets = f"sum by (le) (rate(flowprof_path_latency_seconds_bucket[{RANGE}]))"
        self.assertBetween(self.query(f"histogram_quantile(0.99, {buckets})")[None], 0.2, 0.3)
        self.assertBetween(self.query(f"histogram_quantile(0.5, {buckets})")[None], 0.001, 0.02)

        self.check_dashboard()
        group, = self.ask("rules")["groups"]
        self.assertEqual({rule["health"] for rule in group["rules"]}, {"ok"})
        first.order("s")
        wait_until(lambda: self.query('ALERTS{alertname="FlowprofSourceStalled"}', "source") ==
                   {"gate": 1}, "the alert")

    def check_dashboard(self):
        text = (MONITORING / "dashboard.json").read_text().replace("$__rate_interval", RANGE)
        dashboard = json.loads(text.replace("$instance", ".*").replace("$source", ".*"))
        empty = [panel["title"] for panel in dashboard["panels"] for target in panel["targets"]
                 if not self.query(target["expr"])]
        self.assertEqual(empty, [])
        for variable in dashboard["templating"]["list"][1:]:
            series, label = variable["query"][len("label_values("):-1].rsplit(", ", 1)
            self.assertTrue(self.ask(f"label/{label}/values", **{"match[]": series}))


if __name__ == "__main__":
    unittest.main()
