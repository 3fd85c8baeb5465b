# Sized for two cores: short proteins, few masks, and looser filters so that the pools still fill.
scan: {max_length: 160}
repeats: {min_score: 36, min_exact_length: 6, percentiles: [0, 100], isolated: false}
synthetic: {length: 80, units: [10, 13, 16, 19, 22], spacers: [0, 5, 10, 20, 30], per_setting: 5}
baseline: {size: 300, max_length: 160}
screen: {max_entries: 400, max_masks: 6, min_accuracy: 0.6}
pool: {max_entries: 300}
splits: {size: 80}
search: {tolerance: 0.2, fractions: [0.002, 0.01, 0.05, 0.2, 0.5, 1]}
controls: {seeds: 1, random_circuits: 8, patched_nodes: 10, patched_pairs: 16}
probes: {seeds: 2, search_weights: [0.1, 1]}
steering: {seeds: 1, strengths: [-1, 1, 2, 4], window: 40, examples: 100, masks: 32}
bridge: {tasks: [approximate], seeds: 1, masks: 25, random_draws: 3}
survey: {max_entries: 30}
compare: {tasks: [approximate], seeds: 1}
heads: {max_pairs: 60}
concepts: {outside_neurons: 200}
