# The study of docs/findings.md: both small ESM-2 models on all the embedded proteins, with the paper's filters.
preset: full
models: [esm2_8m, esm2_35m]
precision: tf32
tasks: [synthetic, identical, approximate, indel]
accuracy_tasks: [baseline, multicopy, sweep]
synthetic: {per_setting: 2}
search: {tolerance: 0.05}
controls: {seeds: 2, patched_pairs: 50}
survey: {max_entries: 100}
compare: {tasks: [approximate], seeds: 2}
probe_sets: {}
bridge: {tasks: [approximate], seeds: 1}
