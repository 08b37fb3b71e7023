"""The step of the wheel's build that adds both jars, and builds those that are out of date."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# Maven writes each class path last, so a jar that is newer than it is only half built.
JARS = [
    ("overlap.jar", "spark.classpath", []),
    ("overlap-spark3.jar", "spark3/spark.classpath", ["-Pspark3"]),
]
SOURCES = ["src/main/java", "src/main/bridge", "src/main/resources", "data-gen/src"]


class Jars(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        sources = [
            root / "pom.xml",
            *(file for each in SOURCES for file in root.glob(f"{each}/**/*")),
        ]
        changed = max(map(modified, sources))
        for name, class_path, profiles in JARS:
            jar = root / "target" / name
            if not changed <= modified(jar) <= modified(root / "target" / class_path):
                build(root, profiles)
            build_data["force_include"][str(jar)] = f"overlap/jars/{name}"


def modified(file: Path) -> float:
    return file.stat().st_mtime if file.exists() else 0


def build(root: Path, profiles: list[str]) -> None:
    maven = shutil.which("mvn")
    if maven is None:
        raise SystemExit("Building Overlap needs a JDK and Maven, and mvn is not on the PATH.")
    command = [maven, "-B", "-q", "-Dquick", "-Dmaven.test.skip=true", *profiles, "package"]
    subprocess.run(command, cwd=root, check=True)
