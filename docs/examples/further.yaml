# The tasks past the paper's limits, on ESM-2 8M. docs/findings.md has the results.
seeds: [42, 43]
tasks: [indel]
accuracy_tasks: [multicopy, sweep]
scan: {max_length: 250}
sweep: {length: 100, units: [5, 8, 12, 20], spacers: [0, 10, 50], per_setting: 4}
screen: {max_masks: 4}
controls: {random_circuits: 5, patched_nodes: 6, patched_pairs: 6}
survey: {max_entries: 2}
probe_sets: {}
