"""The installed man page and completions against --help, in the real man, bash and zsh."""

import os
import pty
import re
import select
import subprocess
import termios
import unittest

from harness import TIMEOUT
from users import User

BASH = r"""
    PS1= ; source share/bash-completion/completions/flowprof
    report() { printf '<<%s>>\n' "$READLINE_LINE"; READLINE_LINE=; }
    bind -x '"\C-t": report'
    bind '"\C-o": insert-completions'
"""
ZSH = r"""
    PS1= ; fpath=($PWD/share/zsh/site-functions $fpath); autoload compinit; compinit -u -D
    bindkey -e
    report() { print -r -- "<<$BUFFER>>"; BUFFER=; }
    zle -N report; bindkey '^T' report
    zle -C all complete-word _generic; bindkey '^O' all
    zstyle ':completion:all:*' completer _all_matches _complete
    zstyle ':completion:all:*' insert true
"""


class Installed(User):
    def setUp(self):
        super().setUp()
        self.prefix = self.install()
        self.commands = re.findall(r"^  ([a-z]+) ", self.flowprof("--help").stdout, re.M)
        self.assertLessEqual({"record", "summary", "resources", "merge"}, set(self.commands))

    def help(self, command):
        return self.flowprof(command, "--help").stdout


class ManPage(Installed):
    def test_it_has_every_word_of_every_help_and_groff_has_no_warning(self):
        done = self.run_program("man", "--warnings=w", "-M", self.prefix / "share/man", "flowprof",
                                env={"MANWIDTH": "80", "LC_ALL": "C.UTF-8"})
        self.assertEqual(done.stderr, "")
        self.assertIn(self.flowprof("--version").stdout.strip(), done.stdout)
        parts = re.split(r"^   ([a-z]+)\n", done.stdout.split("\nEXIT STATUS")[0], flags=re.M)
        self.assertEqual(parts[1::2], self.commands)
        for command, section in zip(parts[1::2], parts[2::2]):
            self.assertEqual(section.split(), self.help(command).replace("`", "").split()[1:])


class Completion:
    """Types into an interactive shell. Ctrl-O puts in every match, and Ctrl-T reports the line."""

    def setUp(self):
        super().setUp()
        (self.prefix / "eight cameras.flowprof").touch()
        (self.prefix / self.RC).write_text(self.SETUP)
        self.terminal, theirs = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        modes = termios.tcgetattr(theirs)
        modes[3] &= ~(termios.ICANON | termios.IEXTEN)  # keys may come before the shell is ready
        termios.tcsetattr(theirs, termios.TCSANOW, modes)
        env = {"PATH": f"{self.prefix}/bin:/usr/bin:/bin", "HOME": str(self.prefix),
               "TERM": "vt100"}
        shell = subprocess.Popen(self.SHELL, stdin=theirs, stdout=theirs, stderr=theirs, env=env,
                                 cwd=self.prefix, start_new_session=True)
        os.close(theirs)
        self.addCleanup(shell.wait)
        self.addCleanup(shell.kill)

    def type(self, keys):
        os.write(self.terminal, f"flowprof {keys}\x14".encode())
        shown = b""
        while not (line := re.search(rb"<<flowprof (.*)>>", shown)):
            self.assertTrue(select.select([self.terminal], [], [], TIMEOUT)[0], shown)
            shown += os.read(self.terminal, 65536)
        self.assertNotRegex(shown, rb"_flowprof:|_arguments:|bash:")
        return line[1].decode().rstrip()

    def test_it_offers_every_command_and_every_flag(self):
        self.assertCountEqual(self.type("\x0f").split(), self.commands)
        for command in self.commands:
            flags = re.findall(r"^ {2,6}(?:-\w, )?(--[\w-]+)", self.help(command), re.M)
            offered = self.type(f"{command} --\x0f").replace("\\", "").replace("=", "").split()
            self.assertCountEqual(offered[1:], [*flags, "--help", "--version"])

    def test_it_completes_by_the_place(self):
        for typed, completed in {
            "wha\t": "whatif",
            "--jso\t": "--json",
            "why eig\t": r"why eight\ cameras.flowprof",
            "eig\t": r"eight\ cameras.flowprof",
            "summary --json eig\t": r"summary --json eight\ cameras.flowprof",
            "summary --stage eig\t": "summary --stage eig",
            "convert a --to perf\t": "convert a --to perfetto",
            "convert a --to=ppr\t": "convert a --to=pprof",
            "why a --format medi\t": "why a --format mediapipe",
            "record -o eig\t": r"record -o eight\ cameras.flowprof",
            "record -q -- sha256s\t": "record -q -- sha256sum",
            "record -- cat eig\t": r"record -- cat eight\ cameras.flowprof",
            "record -- ./a --metad\t": "record -- ./a --metad",
        }.items():
            self.assertEqual(self.type(typed), completed)


class Bash(Completion, Installed):
    SHELL, RC, SETUP = ["bash", "-i"], ".bashrc", BASH


class BashWithItsLibrary(Bash):
    """bash-completion finds the script by itself, and completes the recorded command."""

    SETUP = re.sub("source .*", "XDG_DATA_DIRS=$PWD/share; "
                   "source /usr/share/bash-completion/bash_completion; _completion_loader flowprof",
                   BASH)

    def test_it_completes_the_flags_of_the_recorded_command(self):
        self.assertEqual(self.type("record -- cat --squee\t"), "record -- cat --squeeze-blank")


class Zsh(Completion, Installed):
    SHELL, RC, SETUP = ["zsh", "--no-globalrcs", "-i"], ".zshrc", ZSH


if __name__ == "__main__":
    unittest.main()
