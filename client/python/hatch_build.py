"""Generates `somd.v1` from the API's .proto files whenever the package is built."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def generate(protos: Path, package: Path) -> None:
    sources = sorted((protos / "som/v1").glob("*.proto"))
    with tempfile.TemporaryDirectory() as output:
        flags = [f"--proto_path={protos}", f"--python_out={output}", f"--pyi_out={output}"]
        subprocess.run([sys.executable, "-m", "grpc_tools.protoc", *flags, *sources], check=True)
        shutil.rmtree(package, ignore_errors=True)
        package.mkdir()
        for module in Path(output, "som/v1").iterdir():
            # protoc has no option for the package that the code is to live in.
            code = module.read_text().replace("from som.v1 import", "from somd.v1 import")
            (package / module.name).write_text(code.replace("'som.v1.", "'somd.v1."))
    imports = [f"from somd.v1.{source.stem}_pb2 import *\n" for source in sources]
    (package / "__init__.py").write_text('"""The API\'s messages."""\n\n' + "".join(imports))


class GenerateMessages(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        is_source_distribution = (root / "PKG-INFO").exists()  # It has the code already.
        if not is_source_distribution:
            generate(root.parents[1] / "proto", root / "somd/v1")
