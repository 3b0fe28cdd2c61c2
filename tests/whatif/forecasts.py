"""What the tests of `flowprof whatif` on pipelines share."""

from harness import MS, Case, named

LINE = {"cam": 1, "a": 10, "b": 6, "out": 0}


class Forecast(Case):
    def whatif(self, trace, *flags):
        trace.save(self.trace)
        return self.json_of("whatif", *flags)

    def predicted(self, trace, *flags):
        result = self.whatif(trace, *flags)
        self.assertEqual(result["caveats"], [])
        return result["predicted"]

    def assertPath(self, figures, fps, p50=None, source=None, within=0.012):
        path = named(figures["paths"], source, "source") if source else figures["paths"][0]
        self.assertAlmostEqual(path["fps"], fps, delta=within * fps)
        if p50 is not None:
            self.assertAlmostEqual(path["latency_p50_ns"] / MS, p50, delta=within * p50)

    def assertCaveat(self, result, words):
        self.assertTrue(any(words in caveat for caveat in result["caveats"]), result["caveats"])

    def text(self, *flags):
        return " ".join(self.flowprof("whatif", self.trace, *flags).stdout.split())
