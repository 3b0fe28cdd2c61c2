"""What the tests of attaching, `top` and the flight recorder share."""

import subprocess

from harness import FLOWPROF, TIMEOUT, Case, program, wait_until

SERVICE = program("watch_service")


def order(process, line=""):
    """Gives the service an order, and returns whether it is being recorded."""
    process.stdin.write(line + "\n")
    process.stdin.flush()
    return {"on\n": True, "off\n": False}[process.stdout.readline()]


class WatchCase(Case):
    def start_service(self, *before, **settings):
        """`before` is a command to run it under."""
        process = self.start_program(*before, SERVICE, stdin=subprocess.PIPE, **settings)
        order(process)
        return process

    def attach(self, service, *flags, **settings):
        """Returns once the service is being recorded."""
        watcher = self.start_program(FLOWPROF, "record", "-o", self.trace, "-p", service.pid,
                                     *flags, **settings)
        wait_until(lambda: order(service), "the recording to start")
        return watcher

    def finish(self, process, status=0):
        """Ends its input, and returns what it said on standard error."""
        _, errors = process.communicate(timeout=TIMEOUT)
        self.assertEqual(process.returncode, status, errors)
        return errors
