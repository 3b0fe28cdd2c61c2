"""The manual's links lead somewhere, and the flags that it names exist."""

import re
import unittest

from harness import SOURCE, Case
from manual import PAGES, blocks, prose

FLAG = r"(?<![\w-])--[a-z][a-z-]*"
OF_OTHER_PROGRAMS = {"--files", "--long", "--password"}


def anchors(page):
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose(page), re.M)}


class Pages(Case):
    def flags_by_command(self):
        commands = re.findall(r"^  ([a-z]+)  ", self.flowprof("--help").stdout, re.M)
        self.assertIn("summary", commands)
        return {name: {"--help", *re.findall(FLAG, self.flowprof(name, "--help").stdout)}
                for name in commands}

    def test_links(self):
        for page in PAGES:
            for link in re.findall(r"\]\((?!http)(.*?)\)", prose(page)):
                with self.subTest(page=page.name, link=link):
                    name, _, anchor = link.partition("#")
                    target = page.parent / name if name else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_the_readme_lists_every_page(self):
        for page in PAGES[1:]:
            self.assertIn(f"({page.relative_to(SOURCE)})", prose(PAGES[0]))

    def test_a_flag_that_is_named_exists(self):
        known = OF_OTHER_PROGRAMS.union(
            *self.flags_by_command().values(),
            *(re.findall(f'"({FLAG})"', path.read_text()) for path in SOURCE.glob("spark/*.py")))
        for page in PAGES:
            with self.subTest(page=page.name):
                self.assertEqual(set(re.findall(f"`({FLAG})", prose(page))) - known, set())

    def test_a_synopsis_has_only_its_commands_flags(self):
        flags = self.flags_by_command()
        code = "".join(code for page in PAGES for _, code in blocks(page, "sh"))
        synopses = re.findall(r"^flowprof (\w+) (.*\[.*)", code, re.M)
        self.assertTrue(synopses)
        for name, rest in synopses:
            self.assertLessEqual(set(re.findall(FLAG, rest)), flags[name])

    def test_every_flag_is_in_the_manual(self):
        named = {flag for page in PAGES for flag in re.findall(FLAG, page.read_text())}
        named.update(("--help", "--output", "--pid", "--quiet", "--jobs"))  # by their letters
        self.assertEqual(set().union(*self.flags_by_command().values()) - named, set())


if __name__ == "__main__":
    unittest.main()
