flip_rates:
  about: How often each counterfactual makes the prediction wrong, and the mean drop in the answer's probability. The `segment` is `source`, `control`, or `source where a control fits`, and `example` is one entry's source copy before and after.
  keys: [model, task]
  columns: {counterfactual: string, segment: string, entries: int, flip_rate: float, probability_drop: float, partner_changed: float, example: string}
copy_reading:
  about: For repeats of three or more copies, the drop in the metric when one other copy is corrupted, when all but that one are, and when all are. `nearness` is 1 for the copy closest to the mask.
  keys: [model, task]
  columns: {entry: string, protein: string, copy: position, masked_copy: position, nearness: int, identity: float, drop_alone: float, drop_others: float, drop_all: float}
comparisons:
  about: A source circuit against the target circuit of the same seed, on the target's test pairs. The two differ along one `axis`. `faithfulness` is relative to the target's own, and `equal_size_` cuts the source's ranking to the target's size.
  keys: [model, task, counterfactual, seed]
  columns: {axis: string, source: string, target: string, iou: float, recall: float, head_iou: float, chance_head_iou: float, faithfulness: float, equal_size_iou: float, equal_size_faithfulness: float}
head_features:
  about: Each feature of every head, as a mean over the pool. A feature that needs a repeat is absent for your own pairs.
  keys: [model, task, counterfactual]
  columns: {component: string, layer: int, head: int, feature: string, value: float, clustered: bool}
head_clusters:
  about: The cluster of each consistent head, its place (`x`, `y`) on the first two principal components, and whether its repeat focus is an outlier.
  keys: [model, task, counterfactual]
  columns: {component: string, layer: int, head: int, cluster: int, label: string, x: float, y: float, focus_outlier: bool}
cluster_quality:
  about: k-means for each k. `stability` is the mean adjusted Rand index against runs from other starts.
  keys: [model, task, counterfactual]
  columns: {k: int, inertia: float, silhouette: float, stability: float}
cluster_profiles:
  about: Each cluster's mean features, with a Welch ANOVA across clusters. It is descriptive, since these features made the clusters.
  keys: [model, task, counterfactual]
  columns: {label: string, feature: string, mean: float, sd: float, welch_f: float, welch_p: float}
attention_maps:
  about: The attention of each consistent head on one example, as `side` x `side` values from 0 to 255 (the square root of the attention). Long inputs are pooled by their maximum.
  keys: [model, task, counterfactual]
  columns: {component: string, entry: string, tokens: int, position: position, side: int, pixels: "int[]"}
residue_scores:
  about: Attribution by residue for the highlighted pairs, or for one example. It is summed over the input, over all heads and over all MLPs.
  keys: [model, task, counterfactual]
  columns: {entry: string, position: position, residue: string, replacement: string, masked: bool, input: float, heads: float, mlps: float}
concepts:
  about: Each concept's tokens among those that concepts are chosen on, whether it was skipped for having too few, and its best consistent neuron.
  keys: [model, task, counterfactual]
  columns: {concept: string, category: string, members: int, others: int, skipped: bool, best_neuron: string, best_auroc: float}
neuron_concepts:
  about: Each neuron's best concept, with its AUROC on the held-out proteins. `opposite` is its best concept of the other sign. The two baselines repeat the choice and the scoring on random tokens and on random residue sets.
  keys: [model, task, counterfactual]
  columns: {component: string, layer: int, neuron: int, in_circuit: bool, concept: string, category: string, auroc: float, chosen_auroc: float, runner_up: string, runner_up_auroc: float, opposite: string, opposite_auroc: float, baseline_auroc: float, random_set_auroc: float}
neuron_examples:
  about: The best neuron of each category along one example, BOS and EOS included.
  keys: [model, task, counterfactual]
  columns: {component: string, concept: string, opposite: string, auroc: float, entry: string, sequence: string, activations: "float[]", members: "bool[]"}
component_lens:
  about: The logit lens at the masked position, of every head, every MLP and the residual stream after each layer.
  keys: [model, task, counterfactual]
  columns: {component: string, layer: int, probability: float, accuracy: float}
logit_lens:
  about: The same, averaged over each group's consistent members in a layer.
  keys: [model, task, counterfactual]
  columns: {group_name: string, layer: int, members: int, probability: float, accuracy: float}
interactions:
  about: The consistent edges of one `sign` from one group to another. `value` is 1000 times their mean score, as in the paper, and `total` their summed score.
  keys: [model, task, counterfactual]
  columns: {source_group: string, target_group: string, sign: string, value: float, edges: int, total: float}
