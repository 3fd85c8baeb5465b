# The study behind docs/findings.md: all embedded proteins, the default filters, and every task.
preset: full
models: [esm2_8m, esm2_35m]
tasks: [synthetic, identical, approximate, indel, multicopy]
accuracy_tasks: [baseline, insertion, sweep]
synthetic: {per_setting: 4}
repeats: {min_exact_length: 7}
compare: {tasks: [approximate]}
probe_sets: {}
bridge: {tasks: []}
