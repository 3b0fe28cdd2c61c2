"""`flowprof top`: as lines in a pipe, and on a real terminal, which tmux provides."""

import os
import re
import shlex
import shutil
import signal
import unittest

from harness import BUILD, FLOWPROF, program, wait_until
from watching import SERVICE, WatchCase, order

TOP = [FLOWPROF, "top", "--window", "1s"]


class Lines(WatchCase):
    def rows(self, text, kind):
        """The figures of each row's last line, by its name."""
        lines = [shlex.split(line)[1:] for line in text.splitlines() if " verdict " not in line]
        return {name: dict(word.partition("=")[::2] for word in words)
                for title, name, *words in lines if title == kind}

    def test_each_row_is_a_line_with_the_known_figures(self):
        service = self.start_service()
        text = self.run_program(*TOP, "-p", service.pid, "--duration", "1.5s").stdout
        self.assertNotIn("\x1b", text)
        self.assertRegex(text, r"(?m)^\d\d:\d\d:\d\d verdict The pipeline keeps up.*`detect`")
        sources = self.rows(text, "source")
        self.assertEqual(list(sources), ["cam0", "cam1"])
        self.assertBetween(float(sources["cam0"]["fps"]), 40, 60)
        self.assertBetween(float(self.rows(text, "stage")["detect"]["p50"][:-2]), 2, 10)
        self.assertEqual(self.rows(text, "queue")["frames"]["limit"], "-")
        self.assertFalse(order(service))

    def test_names_stay_one_word_and_cannot_steer_the_terminal(self):
        top = self.start_program(*TOP, "--duration", "0.5s", SERVICE, 'a "b"', "c\n\x1b[2J",
                                 stdin=-1)
        self.assertEqual(set(self.rows(top.stdout.read().replace("\\x", "%"), "source")),
                         {'a "b"', "c%0a%1b[2J"})

    def test_a_short_run_has_figures_and_keeps_its_status(self):
        done = self.flowprof("top", program("workload"), "spans=5", "die=9", status=137)
        self.assertIn("work", self.rows(done.stdout, "stage"))

    def test_a_reader_that_has_had_enough_ends_it(self):
        top = self.start_program(*TOP, SERVICE, stdin=-1)
        top.stdout.readline()
        top.stdout.close()
        self.assertEqual((top.wait(), top.stderr.read()), (0, ""))

    def test_meters_need_no_events(self):
        done = self.run_program(*TOP, program("example-meters"), "1")
        self.assertTrue(self.rows(done.stdout, "model") and self.rows(done.stdout, "feed"))
        self.assertNotIn("nothing was recorded", done.stderr)

    def test_gpus_are_shown(self):
        env = {"LD_LIBRARY_PATH": str(BUILD / "standins/new"), "FLOWPROF_GPU": "",
               "STANDIN_GPUS": "w"}
        done = self.run_program(*TOP, "--duration", "0.7s", "sleep", "9", env=env)
        (name, gpu), = self.rows(done.stdout, "gpu").items()
        self.assertEqual((name[:10], gpu["busy"], gpu["memory"]), ("0 Stand-in", "20%", "1.07GB"))

    def test_wrong_usage(self):
        self.assertIn("no column", self.flowprof("top", "--sort", "x", "true", status=2).stderr)
        self.assertIn("top needs a command", self.flowprof("top", status=2).stderr)


@unittest.skipUnless(shutil.which("tmux"), "needs tmux")
class Screen(WatchCase):
    def tmux(self, *words, **settings):
        return self.run_program("tmux", "-u", "-f", "/dev/null", "-S", self.folder / "tmux", *words,
                                **settings).stdout

    def open(self, *argv, locale="C.UTF-8"):
        """Runs top in a shell, which then tells its status and if the terminal is as it was."""
        script = (f"echo before; modes=$(stty -g); trap : INT; LC_ALL={locale} "
                  f"{shlex.join(map(str, [*TOP, *argv]))}; echo status $?; "
                  '[ "$modes" = "$(stty -g)" ] && echo restored; read line')
        self.tmux("new-session", "-d", "-x", 100, "-y", 30, "sh", "-c", script)
        self.addCleanup(self.tmux, "kill-server", status=None)

    def open_service(self, *names, **settings):
        os.mkfifo(self.folder / "orders")
        self.open(SERVICE, *(names or ["cam0", "cam1"]), "orders", **settings)
        self.see(r"keeps up")

    def tell(self, line):
        (self.folder / "orders").write_text(line + "\n")

    def see(self, pattern, *keys):
        if keys:
            self.tmux("send-keys", *keys)
        try:
            wait_until(lambda: re.search(pattern, self.tmux("capture-pane", "-p"), re.M), pattern)
        except AssertionError:
            self.fail(f"{pattern} is not on the screen:\n{self.tmux('capture-pane', '-p')}")
        return self.tmux("capture-pane", "-p")

    def assert_restored(self, status, *keys):
        screen = self.see(rf"status {status}\nrestored$", *keys)
        self.assertEqual(self.tmux("display", "-p", "#{alternate_on} #{cursor_flag}"), "0 1\n")
        return screen

    def test_it_shows_each_pane_and_follows_trouble(self):
        self.open_service()
        self.see(r"^cam0 +[45]\d\.\d .* ms .*[▁-▇]{2}$")
        self.see(r"^stage .*\ndetect +\d+% ")
        self.see(r"^queue .*\nframes +\d")
        self.tell("drop 3")
        self.tell("mute 1")
        self.see(r"^detect: late .* 3 ")
        self.see(r"^source.*\ncam1 +stalled +0 +- .*\ncam0")
        self.tell("stall 5000")
        self.see(r"stalled: `detect`")
        self.assertIn("before", self.assert_restored(0, "q"))

    def test_keys_sort_scroll_zoom_and_pause(self):
        self.open_service()
        self.see(r"^source▾.*\ncam1.*\ncam0", "r")
        self.tell("mute 1")
        self.see(r"stalled")
        self.see(r"^source +▾fps.*\ncam0.*\ncam1", "Right")
        self.see(r"^source +▴fps.*\ncam1.*\ncam0", "r")
        self.see(r"\A(?![\s\S]*^source)[\s\S]*^stage", "Tab", "Enter")
        paused = self.see("PAUSED", "Enter", "p")
        self.tell("drop 1")
        self.see(r"^output\n(.*\n){3}")
        self.assertEqual(self.see("PAUSED").splitlines()[:5], paused.splitlines()[:5])
        self.see("detect: late", "p")

    def test_it_fits_any_size(self):
        self.open_service("摄像头" * 40, "b")
        for width, height in (1, 1), (12, 3), (200, 60), (60, 5):
            self.tmux("resize-window", "-x", width, "-y", height)
        self.see(r"\A.*last 1 s.*\n.*\nsource▴ 1-1 of 2.*\nb +\d(.*\n)+q quit.*\n\Z")
        self.see(r"^source▴ 2-2 of 2.*\n摄像头.*\.\..*头 +[45]\d\.\d ", "Down")

    def test_the_commands_output_stays_in_its_pane_and_is_printed_at_the_end(self):
        self.open_service(locale="C")
        self.tell("say \x1b[2J\x1b[?1049l\x1b]0;title\a10%\r\x1b[31mall done")
        screen = self.see(r"^output\nall done$")
        self.assertTrue(screen.startswith("flowprof  watch_service") and screen.isascii(), screen)
        self.tell("exit 7")
        self.assertRegex(self.assert_restored(7), r"before\n(.*\n)*all done\n(.*\n)*cam0 ")

    def test_a_flood_of_output_holds_nothing_up(self):
        self.open("seq", "300000")
        self.assertIn("299999\n300000\n", self.assert_restored(0))

    def test_ctrl_c_reaches_the_command(self):
        self.open_service()
        self.assert_restored(128 + signal.SIGINT, "C-c")

    def test_quitting_leaves_an_attached_process_running_and_free(self):
        service = self.start_service()
        self.open("-p", service.pid)
        self.see(rf"watch_service, process {service.pid}(.*\n)+cam0 ")
        self.assert_restored(0, "q")
        self.assertFalse(order(service))


if __name__ == "__main__":
    unittest.main()
