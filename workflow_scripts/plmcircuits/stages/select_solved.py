"""Sum up the screen, and keep the entries that the model solves."""

from plmcircuits.seeding import generator, sample
from plmcircuits.sequences import screening
from plmcircuits.sequences.funnel import Funnel
from plmcircuits.sequences.tasks import TASKS
from plmcircuits.stage import Input, Inputs, Output
from plmcircuits.store import tables


def main(
    repeats: Input,
    accuracy: Inputs,
    task: str,
    min_accuracy: float,
    max_entries: int,
    data_seed: int,
    solved: Output,
    task_accuracy: Output,
    funnel: Output,
) -> None:
    proteins = tables.read(repeats, ["entry", "protein"]).set_index("entry")["protein"].to_dict()
    screened = tables.read(accuracy)
    steps = Funnel()
    steps.start("entries screened", len(proteins))
    kept = screening.solved_positions(screened, TASKS[task], min_accuracy, data_seed, steps)
    kept = sample(kept, max_entries, generator(data_seed, task, "solved"))
    steps.step("not in the sample", len(kept))
    solved.write(kept)
    task_accuracy.write([screening.task_accuracy(screened, proteins)])
    funnel.write(steps.rows)
