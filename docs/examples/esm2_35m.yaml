# ESM-2 35M at a size that two cores finish in a quarter of an hour. docs/findings.md has the results.
preset: demo
models: [esm2_35m]
seeds: [42, 43, 44]
tasks: [synthetic, approximate]
accuracy_tasks: [baseline, indel]
scan: {max_length: 130}
synthetic: {length: 60, units: [10, 14, 18, 22], spacers: [0, 5, 10], per_setting: 4}
baseline: {size: 100, max_length: 130}
screen: {max_masks: 4}
splits: {size: 48}
search: {tolerance: 0.4, node_step: 40, fractions: [0.01, 0.03, 0.1, 0.3, 1]}
consensus: {share: 0.6, interaction_share: 0.6}
controls: {random_circuits: 5, patched_nodes: 8, patched_pairs: 8}
survey: {max_entries: 4}
compare: {counterfactuals: []}
heads: {max_pairs: 40}
probe_sets: {}
bridge: {tasks: []}
