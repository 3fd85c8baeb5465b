# Each table's meaning, the keys that name its files, and its other columns. A `position` is 1-based on disk.
# `work` tables pass between rules, live under results/work/ and stay out of the database.
proteins:
  work: true
  about: The proteins to scan.
  columns: {protein: string, sequence: string}
families:
  work: true
  about: What a finder reports, one row a family.
  keys: [finder, shard]
  columns: {protein: string, sequence: string, starts: "position[]", ends: "int[]", rows: "string[]", score: float}
solved:
  work: true
  about: The entries that a model solves, each with the one position that is masked from here on.
  keys: [model, task]
  columns: {entry: string, position: position}
pool:
  work: true
  about: The pairs that seeds draw from.
  keys: [model, task, counterfactual]
  columns: &pair {entry: string, clean_sequence: string, counterfactual_sequence: string, position: position, answer: string, foil: string, group_id: string}
models:
  about: Each model's origin and shape, and how far its converted logits are from upstream's.
  keys: [model]
  columns: {source: string, revision: string, family: string, layers: int, heads: int, d_model: int, neurons: int, max_residues: int, logit_error: float, weights_sha256: string}
skipped_records:
  about: The FASTA records that could not be used.
  columns: {record: int, protein: string, reason: string}
funnel:
  about: What each filter dropped. The model or task is `all` where the step does not depend on it.
  keys: [stage, model, task]
  columns: {step: int, reason: string, dropped: int, remaining: int}
repeats:
  about: Each task's entries. `rows` are the aligned copies, and `other_` the protein's other repeats.
  keys: [task]
  columns: {entry: string, protein: string, sequence: string, starts: "position[]", ends: "int[]", rows: "string[]", other_starts: "position[]", other_ends: "int[]", length: int, spacing: int, identity: float}
accuracy:
  about: The prediction at each masked position of the screen.
  keys: [model, task, shard]
  columns: {entry: string, position: position, eligible: bool, log_prob: float, correct: bool}
task_accuracy:
  about: The mean over entries of the accuracy at their eligible positions, before any filter on the model's success.
  keys: [model, task]
  columns: {entries: int, accuracy: float, low: float, high: float}
effects:
  about: The metric of each solved entry on the clean input, the counterfactual and a control edit.
  keys: [model, task, counterfactual]
  columns: {<<: *pair, protein: string, partner_changed: bool, clean: float, corrupt: float, control: float, flipped: bool}
pools:
  about: The size of each pool, and the `obstacle` if it cannot yield a circuit.
  keys: [model, task, counterfactual]
  columns: {pairs: int, groups: int, obstacle: string}
pairs:
  about: Each seed's pairs, by split (discovery, validation or test).
  keys: [model, task, counterfactual, seed]
  columns: {<<: *pair, split: string}
node_scores:
  about: The AP-IG score of the input, each head and each MLP. Positive helps the answer.
  keys: [model, task, counterfactual, seed]
  columns: &scored {component: string, score: float}
neuron_scores:
  about: The AP-IG score of each neuron, for the tasks in `neuron_tasks`.
  keys: [model, task, counterfactual, seed]
  columns: *scored
edge_scores:
  about: The EAP-IG score of each edge, for the tasks in `edge_tasks`.
  keys: [model, task, counterfactual, seed]
  columns: *scored
faithfulness:
  about: Every circuit size tried on the validation pairs. A size is nodes with the input and logits, neurons in each MLP, or edges before pruning.
  keys: [model, task, counterfactual, seed, level]
  columns: {size: int, fraction: float, clean: float, corrupt: float, patched: float, faithfulness: float, on_grid: bool, chosen: bool, reached_target: bool}
circuits:
  about: The components of each chosen circuit. The logits are implied, and a neuron circuit also has its node circuit's heads.
  keys: [model, task, counterfactual, seed, level]
  columns: *scored
circuit_quality:
  about: Each chosen circuit on the test pairs, with a 95% interval and the quartiles over single pairs. `area` lies under the curve and `distance` between it and 1.
  keys: [model, task, counterfactual, seed, level]
  columns: {size: int, fraction: float, components: int, target: float, reached_target: bool, stays_above: int, area: float, distance: float, validation: float, test: float, test_low: float, test_high: float, pair_q1: float, pair_q3: float, test_pairs: int}
consensus:
  about: Every component that some seed selected. `mean_score` is over those seeds, and `kept` marks the consistent ones.
  keys: [model, task, counterfactual, level]
  columns: {component: string, n_seeds: int, mean_score: float, all_seed_score: float, sign_agrees: bool, in_top: bool, kept: bool}
control_tests:
  about: The single comparisons behind the controls. `part` is `pool`, `seeds` or one seed, and a row with no threshold only informs.
  keys: [model, task, counterfactual, part]
  columns: &control {control: string, value: float, low: float, high: float, threshold: float, verdict: string, detail: string}
controls:
  about: Each control's verdict (pass, fail or not run) with the values of its weakest comparison, and the `overall` sentence.
  keys: [model, task, counterfactual]
  columns: *control
settings:
  about: The study's settings, as JSON values.
  columns: {setting: string, value: string}
provenance:
  about: The record of each file that the database was built from, back to the inputs. Nested values are JSON.
  columns: {path: string, sha256: string, rule: string, seed: int, inputs: string, sources: string, settings: string, code_digest: string, git_commit: string, packages: string, weights: string, image: string, device: string, dtype: string, batch_tokens: string, slurm_job: string, started: string, seconds: float, peak_mb: float, seal: string}
