"""A server that outlives its clients, and the teams that join it."""

import os
import re
import signal
import subprocess
from contextlib import contextmanager, suppress

from programs import MPIRUN, SERVER, answer, run, running_service, wait_until


def metrics_in(text):
    return {
        name: float(value) for name, value in re.findall(r"^([^#].*) (\S+)$", text, re.MULTILINE)
    }


class Host:
    def __init__(self, process, folder):
        self.process, self.flags = process, process.flags
        self.join_file, self.log_file = folder / "join.url", folder / "server.log"
        self.teams = []

    def status(self):
        return answer("status", *self.flags)

    def metrics(self):
        return metrics_in(run("metrics", *self.flags).stdout)

    def start_team(self, clients=2, mpi=False, program=SERVER, **how):
        launcher = [*MPIRUN, "-np", str(clients)] if mpi else []
        command = [*launcher, program, "--join", self.join_file]
        command += [] if mpi else [f"--clients={clients}"]
        team = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True, **how)
        self.teams.append(team)
        return team

    def join(self, *shape, **how):
        """Returns the team once it has taken over."""
        before = self.status()["generation"]
        team = self.start_team(*shape, **how)
        wait_until(lambda: self.status()["generation"] > before, 60)
        return team

    def kill(self, team):
        team.kill()
        wait_until(lambda: self.status()["clients"] == 0)


@contextmanager
def running_host(folder, *options):
    with (
        (folder / "server.log").open("w") as log,
        running_service(
            folder, "--join-file", folder / "join.url", *options, stderr=log
        ) as process,
    ):
        host = Host(process, folder)
        try:
            yield host
        finally:
            for team in host.teams:
                if team.poll() is None:
                    with suppress(ProcessLookupError):
                        os.killpg(team.pid, signal.SIGKILL)
                team.wait()
