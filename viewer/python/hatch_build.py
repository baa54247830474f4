"""Puts the protocol's schema and the licence into the wheel."""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class SchemaHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        project = Path(self.root).parent.parent
        # An editable install reads the package where it lies, so the schema must lie there too.
        self.scratch = tempfile.TemporaryDirectory()
        folder = Path(self.root, "teravox") if version == "editable" else Path(self.scratch.name)
        schema = folder / "protocol.pb"
        protos = sorted(project.glob("common/protocol/**/*.proto"))
        protoc = [sys.executable, "-m", "grpc_tools.protoc", f"--proto_path={project}"]
        subprocess.run([*protoc, f"--descriptor_set_out={schema}", *protos], check=True)
        build_data["force_include"][str(schema)] = "teravox/protocol.pb"
        build_data["extra_metadata"][str(project / "LICENSE")] = "LICENSE"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
