# Every rule at the smallest useful size. It shows that the workflow runs, not what the model does.
seeds: [42, 43]
scan: {max_length: 90}
repeats: {min_exact_length: 7, percentiles: [0, 100], isolated: false}
synthetic: {length: 50, units: [12, 16], spacers: [0, 8], per_setting: 6}
sweep: {length: 50, units: [6, 14], spacers: [0, 15], identities: [0.6, 1], per_setting: 2}
baseline: {size: 24, max_length: 90}
screen: {max_entries: 40, max_masks: 3, min_accuracy: 0.6}
pool: {max_entries: 40}
splits: {size: 16}
search: {tolerance: 0.5, node_step: 32, fractions: [0.01, 0.1, 0.4, 1]}
controls: {seeds: 1, random_circuits: 3, patched_nodes: 5, patched_pairs: 4}
accuracy_tasks: [baseline, indel, multicopy, sweep]
probes: {seeds: 1, max_per_class: 10, exemplars: 2, asked_items: 6, search_weights: [1], head2feat: {steps: 20}}
steering: {seeds: 1, strengths: [2], tokens: 4, window: 24, examples: 16, masks: 8}
bridge: {tasks: [synthetic], seeds: 1, masks: 10, random_draws: 2}
survey: {max_entries: 3}
compare: {counterfactuals: [mask100], tasks: [approximate], seeds: 1}
concepts: {min_tokens: 4, outside_neurons: 20}
