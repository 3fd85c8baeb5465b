"""The declared tables, and where their files lie. No heavy imports, since the Snakefile uses it."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import yaml

FORMAT_VERSION = 1
RESULTS = Path("results")
_NUMBERED = ("seed", "shard")


@dataclass(frozen=True)
class Table:
    name: str
    about: str
    columns: dict[str, str]
    keys: list[str] = field(default_factory=list)
    work: bool = False

    @property
    def all_columns(self) -> dict[str, str]:
        """Each file repeats its keys as columns. The shard is none, since results do not depend on it."""
        return {key: "int" if key == "seed" else "string" for key in self.keys if key != "shard"} | self.columns

    @property
    def pattern(self) -> str:
        """The path of a file, with each key in braces."""
        parts = [f"{key}{{{key}}}" if key in _NUMBERED else f"{{{key}}}" for key in self.keys] or ["data"]
        return "/".join([str(RESULTS), *["work"] * self.work, self.name, *parts]) + ".parquet"

    def keys_of(self, path: Path) -> dict[str, str | int]:
        parts = [*path.parent.parts, path.stem][-len(self.keys) :]
        named = zip(self.keys, parts, strict=False)
        return {key: int(part.removeprefix(key)) if key in _NUMBERED else part for key, part in named}


@cache
def declared() -> dict[str, Table]:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    files = sorted((Path(__file__).parent / "schemas").glob("*.yaml"))
    return {name: Table(name, **t) for file in files for name, t in yaml.load(file.read_bytes(), loader).items()}
