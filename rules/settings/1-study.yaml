# Every setting of a study: its JSON schema, its default and its meaning. A preset overrides the defaults.
format_version: {enum: [1], type: integer, default: 1, description: The version of this file's format.}
preset:
  type: string
  enum: [demo, smoke, full, paper]
  default: demo
  description: >-
    demo is sized for two cores, smoke runs every rule at the smallest useful size, full is the defaults
    below, and paper is the published study. Your own keys override the preset.
models:
  type: array
  items: {type: string}
  minItems: 1
  default: [esm2_8m]
  description: >-
    Hub ids (org/name or org/name@revision), local folders, or esm2_8m, esm2_35m, esm2_150m, esm2_650m,
    esmc_300m, esmc_600m and esm3_open.
seeds:
  type: array
  items: {type: integer, minimum: 0, maximum: 4294967295}
  minItems: 1
  default: [42, 43, 44, 45, 46]
  description: One circuit for each seed, on its own sample and split of the pairs.
proteins: {type: [string, "null"], format: path, default: null, description: "A FASTA file, plain or gzipped. By default, 9,833 embedded Swiss-Prot proteins."}
pairs: {type: [string, "null"], format: path, default: null, description: "A pairs table: your own question, studied in place of the repeat tasks."}
target_faithfulness: {type: number, exclusiveMinimum: 0, maximum: 2, default: 0.85, description: The share of the effect that a node circuit must recover.}
device: {type: string, enum: [auto, cpu, cuda], default: auto, description: auto takes CUDA when there is one.}
precision: {type: string, enum: [float32, tf32, bfloat16], default: float32, description: "tf32 and bfloat16 are faster on a GPU, and still accumulate in float32."}
tasks:
  type: array
  items: {type: string, format: task}
  minItems: 1
  default: [synthetic, identical, approximate]
  description: The tasks that get circuits. There are also indel and multicopy.
accuracy_tasks:
  type: array
  items: {type: string, format: task}
  default: [baseline, indel]
  description: >-
    Tasks that are only screened. baseline masks random positions, and sweep varies the length, identity and
    spacing. insertion is indel as the paper's code reads it, masking only the copy with the extra residues.
neuron_tasks: {type: array, items: {type: string, format: task}, default: [approximate, pairs], description: "Of the tasks, those that also get neuron circuits."}
edge_tasks: {type: array, items: {type: string, format: task}, default: [approximate, pairs], description: "Of the tasks, those that also get edge circuits."}
mechanism_tasks:
  type: array
  items: {type: string, format: task}
  default: [approximate, pairs]
  description: >-
    Of the tasks, those that get head types and the logit lens; and concepts or group interactions, where they
    have neuron or edge circuits.
counterfactual:
  type: string
  format: counterfactual
  default: blosum100
  description: "How the source copy is corrupted: permutation, or blosum, opposite or mask followed by 100, 50 or 20."
data_seed: {type: integer, minimum: 0, default: 42, description: "Fixes the data that all seeds share: samples, masked positions and corruptions."}
scan:
  description: Which proteins are searched for repeats.
  properties:
    min_length: {type: integer, minimum: 1, default: 50}
    max_length: {type: integer, minimum: 1, maximum: 2046, default: 400}
    sample: {type: [integer, "null"], minimum: 1, default: null, description: At most this many proteins.}
    shards: {type: integer, minimum: 1, maximum: 1000, default: 1, description: Jobs for each finder. Results do not depend on it.}
repeats:
  description: How natural repeats are found and filtered.
  properties:
    finder: {type: string, default: builtin, description: "builtin, radar (runs your installed RADAR), or the path of RADAR's saved output."}
    radar_program: {type: string, default: radar.py}
    min_score: {type: integer, minimum: 15, default: 40, description: The least BLOSUM62 score of one copy against the other.}
    min_exact_length: {type: integer, minimum: 4, default: 8, description: The shortest unit of the identical task.}
    strict: {type: boolean, default: true, description: "Drop overlapping copies and third exact copies, which the paper's code keeps."}
    percentiles: {type: array, format: tuple, items: {type: number, minimum: 0, maximum: 100}, minItems: 2, maxItems: 2, default: [5, 95], description: "Trim length, gaps and substitutions to this range."}
    bounds:
      description: Fixed [low, high] bounds in place of the percentiles.
      properties:
        length: &bound {type: [array, "null"], format: tuple, items: {type: number}, minItems: 2, maxItems: 2, default: null}
        gaps: *bound
        substitutions: *bound
    isolated: {type: boolean, default: true, description: Drop entries in which a short exact repeat offers a second source.}
    balance_identity: {type: boolean, default: false, description: "Sample down until half of the approximate entries have 75% identity, as the paper does."}
synthetic:
  description: Random sequences with an exact repeat, for each unit length and spacer.
  properties:
    length: {type: integer, minimum: 8, maximum: 2046, default: 200}
    units: {type: array, items: {type: integer, minimum: 2}, minItems: 1, default: [10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30]}
    spacers: {type: array, items: {type: integer, minimum: 0}, minItems: 1, default: [0, 5, 10, 15, 20, 25, 30, 35, 40, 45, 50]}
    per_setting: {type: integer, minimum: 1, default: 86}
    random_offset: {type: boolean, default: false, description: "Start the first copy anywhere, not at residue 1."}
sweep:
  description: The same with substitutions, to map accuracy.
  properties:
    length: {type: integer, minimum: 8, maximum: 2046, default: 200}
    units: {type: array, items: {type: integer, minimum: 2}, minItems: 1, default: [4, 6, 8, 12, 20, 30]}
    spacers: {type: array, items: {type: integer, minimum: 0}, minItems: 1, default: [0, 10, 40, 120]}
    identities: {type: array, items: {type: number, exclusiveMinimum: 0, maximum: 1}, minItems: 1, default: [0.4, 0.6, 0.8, 1]}
    per_setting: {type: integer, minimum: 1, default: 10}
    random_offset: {type: boolean, default: true}
baseline:
  description: One random position in each of a sample of proteins.
  properties:
    size: {type: integer, minimum: 1, default: 100000}
    max_length: {type: integer, minimum: 1, maximum: 2046, default: 500}
screen:
  description: Mask the conserved positions of each entry in turn.
  properties:
    max_entries: {type: [integer, "null"], minimum: 1, default: null, description: At most this many entries of a task.}
    max_masks: {type: [integer, "null"], minimum: 1, default: null, description: At most this many positions of an entry.}
    min_accuracy: {type: number, minimum: 0, maximum: 1, default: 0.8, description: The share of an approximate repeat's positions that must be right.}
    shards: {type: integer, minimum: 1, maximum: 1000, default: 1, description: Jobs for each model and task. Results do not depend on it.}
pool:
  description: The pairs that circuits are found on.
  properties:
    max_entries: {type: integer, minimum: 1, default: 5000, description: At most this many of the entries that the model solves.}
    required_flips: {type: array, items: {type: string, format: counterfactual}, default: [], description: "Counterfactuals, besides the main one, that must flip the prediction."}
    extra_flips_for_esm3: {type: array, items: {type: string, format: counterfactual}, default: [], description: "More of them for esm3_open alone, as in the paper."}
    require_flip: {type: boolean, default: true, description: Keep only the pairs whose counterfactual makes the prediction wrong.}
    min_pairs: {type: integer, minimum: 3, default: 6, description: A smaller pool is reported as too small.}
    control_either_side: {type: boolean, default: false, description: "Let a control segment that does not fit lie beyond the source, as the paper's code does."}
splits:
  description: Each seed's sample of the pool.
  properties:
    size: {type: integer, minimum: 3, default: 1000}
    shares:
      type: array
      format: tuple
      prefixItems: [{type: number, exclusiveMinimum: 0}, {type: number, exclusiveMinimum: 0}, {type: number, minimum: 0}]
      items: {type: number}
      minItems: 3
      maxItems: 3
      default: [0.5, 0.25, 0.25]
      description: To rank, to choose the size and to report. With 0 for the last, the validation pairs are reported, as in the paper.
    by: {type: string, enum: [homology, protein, entry], default: homology, description: What stays together. A pairs table's own groups come first.}
    identity: {type: number, minimum: 0, maximum: 1, default: 0.3, description: The identity from which two related sequences join a homology group.}
attribution:
  description: Integrated gradients.
  properties:
    steps: {type: integer, minimum: 1, maximum: 1000, default: 5}
search:
  description: How a circuit's size is chosen.
  properties:
    ranking: {type: string, enum: [absolute, signed], default: absolute, description: signed leaves out the components that work against the answer.}
    stop: {type: string, enum: [smallest, window], default: smallest, description: "window takes the first size within one point above the target, as the paper's code does."}
    tolerance: {type: number, minimum: 0, maximum: 1, default: 0, description: Stop once a neuron or edge circuit's size is known to within this share.}
    node_step: {type: [integer, "null"], minimum: 1, default: null, description: "The spacing of the node curve. By default, a twelfth of the nodes."}
    fractions: {type: array, items: {type: number, exclusiveMinimum: 0, maximum: 1}, minItems: 1, default: [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1], description: The grid of the neuron and edge curves.}
    neuron_target: {type: number, exclusiveMinimum: 0, maximum: 2, default: 0.8}
    edge_target: {type: number, exclusiveMinimum: 0, maximum: 2, default: 0.85}
consensus:
  description: Which components count as consistent.
  properties:
    share: {type: number, exclusiveMinimum: 0, maximum: 1, default: 0.8, description: The share of the seeds that must select a component.}
    interaction_share: {type: number, exclusiveMinimum: 0, maximum: 1, default: 0.8, description: The same for the edges between groups. The paper's code needs 1.}
controls:
  description: The tests behind the verdict. Fix the thresholds before you look at results.
  properties:
    min_gap: {type: number, default: 0.1, description: "gap: the least effect of the counterfactual, in nats, and its least lead over a control edit."}
    min_lead: {type: number, minimum: 0, default: 0.05, description: "random_circuits and necessity: the least lead over random heads, as a share of the effect."}
    min_rank_agreement: {type: number, default: 0.7, description: "exact_patching: the least Spearman correlation."}
    min_sign_agreement: {type: number, default: 0.8, description: "exact_patching: the least share of the top nodes with the right sign."}
    max_completeness_error: {type: number, default: 0.3, description: "exact_patching: the largest error of the input's score, as a share of the effect."}
    min_stability: {type: number, default: 0.5, description: "stability: the least overlap of the seeds' heads, from 0 at chance to 1."}
    max_identity: {type: number, default: 0.5, description: "leakage: the highest identity allowed across splits."}
    seeds: {type: [integer, "null"], minimum: 0, default: null, description: "Run the costly controls on this many of the seeds. By default, on all."}
    random_circuits: {type: integer, minimum: 2, default: 20, description: Random circuits of each kind.}
    patched_nodes: {type: integer, minimum: 2, default: 25, description: "Patch this many top nodes exactly, and as many of the rest."}
    patched_pairs: {type: integer, minimum: 1, default: 100}
