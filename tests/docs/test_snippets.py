"""Compiles the manual's C against the public headers, and runs its Python."""

import re
import sys
import unittest

from harness import SOURCE, Case, named
from manual import PAGES, blocks

# What the snippets take from the reader's own program.
SURROUNDINGS = """
#include <flowprof/gstreamer.h>
#include <gst/app/app.h>

struct thing { flp_item item; const char *url; } *frame, *mesh, *batch;
struct queue { int unused; } queue, to_load, loaded;
void queue_push(struct queue *, struct thing *), run_detector(struct thing *);
struct thing *queue_pop(struct queue *), *queue_try_pop(struct queue *);
bool read_mesh(struct thing *), upload(struct thing *);
void draw_boxes(GstBuffer *);
GstBuffer *annotate(GstSample *), *buffer;
GstSample *sample;
GstElement *appsink, *appsrc;
flp_stage postprocess;
uint32_t camera, frame_number;
"""
INCLUDE = re.compile(r"^#include .*\n", re.M)


def snippets(language):
    return [(page.name, code) for page in PAGES for _, code in blocks(page, language)]


class Snippets(Case):
    def test_c(self):
        flags = self.run_program("pkg-config", "--cflags", "gstreamer-app-1.0").stdout.split()
        self.assertTrue(snippets("c"))
        for page, code in snippets("c"):
            with self.subTest(page=page):
                source = "".join(INCLUDE.findall(code)) + SURROUNDINGS
                source += f"void example(void) {{\n{INCLUDE.sub('', code)}}}\n"
                self.run_program("cc", f"-I{SOURCE}/include", *flags, "-Werror", "-fsyntax-only",
                                 "-x", "c", "-", input=source)

    def test_python_that_uses_the_module(self):
        code = "".join(code for _, code in snippets("python") if "flowprof." in code)
        self.record(sys.executable, "-B", "-c", code, env={"PYTHONPATH": str(SOURCE / "python")})
        self.assertEqual(named(self.summary()["stages"], "postprocess")["calls"], 1)


if __name__ == "__main__":
    unittest.main()
