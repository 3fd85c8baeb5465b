"""A real SLURM on this machine. It has a network namespace of its own, so its jobs reach nothing but loopback."""

import os
import signal
import socket
import stat
import subprocess
import sys
from contextlib import suppress

from studies import wait_until
from support import BIN

PROGRAMS = ["munged", "slurmctld", "slurmd", "sbatch", "ip", "nsenter", "apptainer", "mmdebstrap", "micromamba"]
# The plugin waits ten seconds longer after each poll, and no setting shortens that.
_EAGER = """
import asyncio, sys
from snakemake.cli import main
from snakemake_interface_executor_plugins.executors.remote import RemoteExecutor
RemoteExecutor.sleep = lambda self: asyncio.sleep(1)
main()
"""
PROMPT_POLLING = ["--slurm-init-seconds-before-status-checks", "1", "--seconds-between-status-checks", "1"]
EAGER_SNAKEMAKE = [sys.executable, "-c", _EAGER, *PROMPT_POLLING]


class Cluster:
    """A node in the partition `main` and, with `gpus`, two in `accelerated` whose GPUs are empty device files."""

    def __init__(self, folder, gpus):
        self.folder, self.daemons = folder, []
        self.namespace = f"plmcircuits-{os.getpid()}-{folder.name}"
        self.nodes = {"cpu": None} | ({"older": "a100", "newer": "h100"} if gpus else {})
        self.env = os.environ | {
            "SLURM_CONF": str(folder / "slurm.conf"),
            "PATH": f"{folder}/bin:{BIN}:{os.environ['PATH']}",
            "APPTAINER_USERNS": "1",  # as for a user who is not root
            "APPTAINER_NO_MOUNT": "tmp",  # tests lie there, and its default bind would hide one that we forgot
        }
        self.env.pop("PYTHONPATH", None)

    def _write_config(self):
        folder, host = self.folder, socket.gethostname().split(".")[0]
        settings = {
            "ClusterName": "test",
            "SlurmctldHost": f"{host}(127.0.0.1)",
            "SlurmUser": "root",
            "AuthInfo": f"socket={folder}/munge.socket",
            "StateSaveLocation": folder,
            "SlurmctldPidFile": folder / "controller.pid",
            "SlurmdPidFile": folder / "%n.pid",
            "SlurmdSpoolDir": folder / "%n",
            "SlurmdParameters": "config_overrides",
            "SelectType": "select/cons_tres",
            "SelectTypeParameters": "CR_Core_Memory",
            "SchedulerParameters": "batch_sched_delay=0,sched_min_interval=0,sched_interval=1",
            "GresTypes": "gpu",
            "MinJobAge": 3600,
            "KillWait": 2,
            "MpiDefault": "none",
            "MailProg": "/bin/true",
            # Memory limits without cgroups.
            "ProctrackType": "proctrack/linuxproc",
            "TaskPlugin": "task/none",
            "JobAcctGatherType": "jobacct_gather/linux",
            "JobAcctGatherFrequency": "task=1",
            "JobAcctGatherParams": "OverMemoryKill",
        }
        lines, devices = [f"{key}={value}" for key, value in settings.items()], []
        for number, (node, gpu) in enumerate(self.nodes.items()):
            (folder / node).mkdir()
            address = f"NodeHostname={host} NodeAddr=127.0.0.1 Port={7001 + number}"
            lines.append(f"NodeName={node} {address} CPUs=2 RealMemory=32000 {f'Gres=gpu:{gpu}:2' if gpu else ''}")
            for index in range(2 if gpu else 0):
                os.mknod(folder / f"{node}{index}", stat.S_IFCHR | 0o600, os.makedev(240, 2 * number + index))
                devices.append(f"NodeName={node} Name=gpu Type={gpu} File={folder}/{node}{index}\n")
        lines.append("PartitionName=main Nodes=cpu Default=YES")
        if devices:
            lines.append("PartitionName=accelerated Nodes=older,newer")
        (folder / "slurm.conf").write_text("\n".join(lines) + "\n")
        (folder / "gres.conf").write_text("".join(devices))
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(os.urandom(128))
        # Snakemake drops SLURM_CONF before it calls srun.
        (folder / "bin").mkdir()
        (folder / "bin/srun").touch(0o755)
        (folder / "bin/srun").write_text(f'#!/bin/sh\nSLURM_CONF={folder}/slurm.conf exec /usr/bin/srun "$@"\n')

    def _daemon(self, *command):
        with (self.folder / f"daemon{len(self.daemons)}.log").open("w") as log:
            self.daemons.append(self.start(*command, stdout=log))

    def __enter__(self):
        self._write_config()
        subprocess.run(["ip", "netns", "add", self.namespace], check=True)
        try:
            self.run("ip", "link", "set", "lo", "up")
            self.run("ip", "address", "add", "127.0.0.2/8", "dev", "lo")  # without a second, glibc resolves no address
            files = [f"--{kind}-file={self.folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
            # --force: pytest's folders are private, which munged otherwise refuses for its socket.
            self._daemon("munged", "--foreground", "--force", f"--socket={self.folder}/munge.socket", *files)
            wait_until((self.folder / "munge.socket").exists, 60)
            self._daemon("slurmctld", "-D", "-c")
            for node in self.nodes:
                self._daemon("slurmd", "-D", "-N", node)
            idle = ["sinfo", "--noheader", "--Node", "--states=idle"]
            wait_until(lambda: self.run(*idle, status=None).count(" idle ") == len(self.nodes), 120)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        """Every process in the namespace is one that `start` began, or its child."""
        listed = subprocess.run(["ip", "netns", "pids", self.namespace], capture_output=True, text=True, check=True)
        for pid in listed.stdout.split():
            with suppress(ProcessLookupError):
                os.kill(int(pid), signal.SIGKILL)
        for daemon in self.daemons:
            daemon.wait()
        subprocess.run(["ip", "netns", "delete", self.namespace], check=True)

    def start(self, *command, cwd=None, env=None, stdout=subprocess.PIPE):
        inside = ["nsenter", f"--net=/run/netns/{self.namespace}", *map(str, command)]
        return subprocess.Popen(
            inside, cwd=cwd, env=self.env | (env or {}), stdout=stdout, stderr=subprocess.STDOUT, text=True
        )

    def run(self, *command, status=0, **options):
        process = self.start(*command, **options)
        output, _ = process.communicate(timeout=1200)
        assert status in (None, process.returncode), output[-6000:]
        return output

    def jobs(self):
        """Every job so far, by id, as the controller describes it."""
        lines = self.run("scontrol", "--oneliner", "show", "jobs").splitlines()
        jobs = [dict(field.split("=", 1) for field in line.split() if "=" in field) for line in lines]
        return {job["JobId"]: job for job in jobs if job}
