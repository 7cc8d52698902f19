"""Installs the build, and compiles the manual's C++ examples against what was installed."""

import re
import subprocess

import numpy as np
import pytest
from programs import BIN, IRIS, ROOT

CORE_MAIN = """
#include <iostream>

int main() {
  som::Matrix rows(150, 4);
  for (float& value : rows.values()) std::cin >> value;
  const som::Matches matches = PlaceRows(std::move(rows)).value();
  for (const som::Match& match : matches.values()) std::cout << match.unit << "\\n";
}
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)[1]


def every_header(prefix, part):
    root = prefix / "include/somd"
    return "".join(f'#include "{path.relative_to(root)}"\n' for path in (root / part).rglob("*.h"))


def build_program(folder, prefix, part, source, *flags):
    project = example("deployment.md", "cmake")
    (folder / "CMakeLists.txt").write_text(re.sub(r"\bclient\b", part, project))
    (folder / "main.cc").write_text(source + every_header(prefix, part))
    run("cmake", "-S", folder, "-B", folder / "build", "-GNinja", f"-Dsomd_ROOT={prefix}", *flags)
    run("cmake", "--build", folder / "build")
    return folder / "build/app"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BIN.parent, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def test_a_program_trains_with_the_core_and_without_grpc(prefix, som, folder, iris):
    source = example("architecture.md", "cpp") + CORE_MAIN
    absent = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("gRPC", "Protobuf", "Eigen3")]
    program = build_program(folder, prefix, "core", source, *absent)
    units = run(program, input=" ".join(map(str, iris.flat))).split()

    som("train", som.write("iris.npy", iris.astype(np.float32)), "--seed", 1)
    assert np.array_equal(np.array(units, int), som.csv("project", "iris", "iris.npy")["unit"])


def test_a_program_trains_through_the_installed_server(prefix, som, folder):
    includes, statements = example("api.md", "cpp").rsplit('.h"\n', 1)
    source = (
        f'#include <iostream>\n{includes}.h"\nint main() {{{statements}return !status.ok();}}\n'
    )
    program = build_program(folder, prefix, "client", source)
    # With no server named, the client starts the somd that is on the PATH.
    env = {"PATH": str(prefix / "bin"), "SOM_HOME": str(folder / "own"), "SOM_IDLE_EXIT": "0.2"}
    unit = int(run(program, cwd=IRIS.parent, env=env))
    assert "iris" in run(prefix / "bin/som", "map", "ls", env=env)

    som("train", IRIS)
    assert unit == som.csv("project", "iris", IRIS)["unit"][0]


def test_the_debian_package_has_it_all_and_names_its_libraries(prefix, folder):
    run("cpack", "-B", folder, "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=zstd", cwd=BIN.parent)
    (package,) = folder.glob("somd_*.deb")
    depends = run("dpkg-deb", "--field", package, "Depends")
    assert all(name in depends for name in ("libgrpc++", "libsqlite3", "libtbb"))

    run("dpkg-deb", "--extract", package, folder / "root")
    usr = folder / "root/usr"
    assert {path.name for path in usr.rglob("*") if path.is_file()} >= {
        path.name for path in prefix.rglob("*") if path.is_file()
    } | {"somd.service", "somdConfig.cmake", "rows.proto"}
    assert run(usr / "bin/somd", "--version").startswith("somd ")
