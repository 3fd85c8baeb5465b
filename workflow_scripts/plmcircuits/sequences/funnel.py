"""The count of what every filter drops."""

from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass
class Funnel:
    """Rows of the `funnel` table for one stage of the workflow."""

    rows: list[dict[str, object]] = field(default_factory=list)
    left: int = 0

    def start(self, what: str, count: int) -> None:
        self._add(what, count, None)

    def step(self, reason: str, left: int) -> None:
        self._add(reason, left, self.left - left)

    def keep[T](self, items: list[T], passes: Callable[[T], object], reason: str) -> list[T]:
        kept = [item for item in items if passes(item)]
        self.step(reason, len(kept))
        return kept

    def _add(self, reason: str, left: int, dropped: int | None) -> None:
        self.rows.append({"step": len(self.rows), "reason": reason, "dropped": dropped, "remaining": left})
        self.left = left
