"""A Slurm of one node. scripts/try_slurm.sh gives it a network of its own."""

import os
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parent.parent / "end_to_end"))
from programs import BUILD, wait_until

SETTINGS = """
ClusterName=trial
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
ReturnToService=2
KillWait=5
GresTypes=gpu
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4 RealMemory=1000 Gres=gpu:2
PartitionName=all Nodes=localhost Default=YES
"""


@pytest.fixture(scope="session", autouse=True)
def slurm():
    if [name for _, name in socket.if_nameindex() if name == "lo"] != ["lo"] or os.getppid() != 1:
        pytest.exit("run these tests with scripts/try_slurm.sh")
    with tempfile.TemporaryDirectory() as name, ExitStack() as daemons:
        folder = Path(name)
        (folder / "slurm.conf").write_text(SETTINGS.format(folder=folder))
        # Slurm hands these out as GPUs, so that the recipes start several ranks.
        (folder / "gres.conf").write_text("Name=gpu File=/dev/null\nName=gpu File=/dev/zero\n")
        (folder / "spool").mkdir()
        (folder / "key").write_bytes(os.urandom(128))
        os.environ.update(
            SLURM_CONF=str(folder / "slurm.conf"),
            PATH=f"{BUILD / 'bin'}:{os.environ['PATH']}:/usr/sbin",
            OMPI_ALLOW_RUN_AS_ROOT="1",
            OMPI_MCA_oob_tcp_if_include="lo",
            OMPI_MCA_btl_tcp_if_include="lo",
            OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
        )

        def start(*command):
            daemons.callback(daemons.enter_context(subprocess.Popen(command, cwd=folder)).kill)

        files = [f"--{kind}-file={folder / kind}" for kind in ("key", "pid", "seed")]
        start("munged", "--foreground", "--force", f"--socket={folder / 'munge'}", *files)
        wait_until((folder / "munge").exists)
        start("slurmctld", "-D")
        start("slurmd", "-D")
        wait_until(lambda: subprocess.getoutput("sinfo --noheader --format %T") == "idle", 60)
        yield
