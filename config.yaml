# A study's settings. Remove the # before a key, and before its section, to set it.
# The values shown are the defaults. The preset overrides some of them, and your keys override the preset.

## The version of this file's format.
format_version: 1

## demo is sized for two cores, smoke runs every rule at the smallest useful size, full is the defaults below,
## and paper is the published study. Your own keys override the preset.
preset: demo

## Hub ids (org/name or org/name@revision), local folders, or esm2_8m, esm2_35m, esm2_150m, esm2_650m,
## esmc_300m, esmc_600m and esm3_open.
# models: [esm2_8m]

## One circuit for each seed, on its own sample and split of the pairs.
# seeds: [42, 43, 44, 45, 46]

## A FASTA file, plain or gzipped. By default, 9,833 embedded Swiss-Prot proteins.
# proteins: null

## A pairs table: your own question, studied in place of the repeat tasks.
# pairs: null

## The share of the effect that a node circuit must recover.
# target_faithfulness: 0.85

## auto takes CUDA when there is one.
# device: auto

## tf32 and bfloat16 are faster on a GPU, and still accumulate in float32.
# precision: float32

## The tasks that get circuits. There are also indel and multicopy.
# tasks: [synthetic, identical, approximate]

## Tasks that are only screened. baseline masks random positions, and sweep varies the length, identity and
## spacing. insertion is indel as the paper's code reads it, masking only the copy with the extra residues.
# accuracy_tasks: [baseline, indel]

## Of the tasks, those that also get neuron circuits.
# neuron_tasks: [approximate, pairs]

## Of the tasks, those that also get edge circuits.
# edge_tasks: [approximate, pairs]

## Of the tasks, those that get head types and the logit lens; and concepts or group interactions, where they
## have neuron or edge circuits.
# mechanism_tasks: [approximate, pairs]

## How the source copy is corrupted: permutation, or blosum, opposite or mask followed by 100, 50 or 20.
# counterfactual: blosum100

## Fixes the data that all seeds share: samples, masked positions and corruptions.
# data_seed: 42

## Which proteins are searched for repeats.
# scan:
#   min_length: 50
#   max_length: 400
#   sample: null  # At most this many proteins.
#   shards: 1  # Jobs for each finder. Results do not depend on it.

## How natural repeats are found and filtered.
# repeats:
#   finder: builtin  # builtin, radar (runs your installed RADAR), or the path of RADAR's saved output.
#   radar_program: radar.py
#   min_score: 40  # The least BLOSUM62 score of one copy against the other.
#   min_exact_length: 8  # The shortest unit of the identical task.
#   strict: true  # Drop overlapping copies and third exact copies, which the paper's code keeps.
#   percentiles: [5, 95]  # Trim length, gaps and substitutions to this range.
#   bounds:  # Fixed [low, high] bounds in place of the percentiles.
#     length: null
#     gaps: null
#     substitutions: null
#   isolated: true  # Drop entries in which a short exact repeat offers a second source.
#   balance_identity: false  # Sample down until half of the approximate entries have 75% identity, as the paper does.

## Random sequences with an exact repeat, for each unit length and spacer.
# synthetic:
#   length: 200
#   units: [10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30]
#   spacers: [0, 5, 10, 15, 20, 25, 30, 35, 40, 45, 50]
#   per_setting: 86
#   random_offset: false  # Start the first copy anywhere, not at residue 1.

## The same with substitutions, to map accuracy.
# sweep:
#   length: 200
#   units: [4, 6, 8, 12, 20, 30]
#   spacers: [0, 10, 40, 120]
#   identities: [0.4, 0.6, 0.8, 1]
#   per_setting: 10
#   random_offset: true

## One random position in each of a sample of proteins.
# baseline:
#   size: 100000
#   max_length: 500

## Mask the conserved positions of each entry in turn.
# screen:
#   max_entries: null  # At most this many entries of a task.
#   max_masks: null  # At most this many positions of an entry.
#   min_accuracy: 0.8  # The share of an approximate repeat's positions that must be right.
#   shards: 1  # Jobs for each model and task. Results do not depend on it.

## The pairs that circuits are found on.
# pool:
#   max_entries: 5000  # At most this many of the entries that the model solves.
#   required_flips: []  # Counterfactuals, besides the main one, that must flip the prediction.
#   extra_flips_for_esm3: []  # More of them for esm3_open alone, as in the paper.
#   require_flip: true  # Keep only the pairs whose counterfactual makes the prediction wrong.
#   min_pairs: 6  # A smaller pool is reported as too small.
#   control_either_side: false  # Let a control segment that does not fit lie beyond the source, as the paper's code does.

## Each seed's sample of the pool.
# splits:
#   size: 1000
#   shares: [0.5, 0.25, 0.25]  # To rank, to choose the size and to report. With 0 for the last, the validation pairs are reported, as in the paper.
#   by: homology  # What stays together. A pairs table's own groups come first.
#   identity: 0.3  # The identity from which two related sequences join a homology group.

## Integrated gradients.
# attribution:
#   steps: 5

## How a circuit's size is chosen.
# search:
#   ranking: absolute  # signed leaves out the components that work against the answer.
#   stop: smallest  # window takes the first size within one point above the target, as the paper's code does.
#   tolerance: 0  # Stop once a neuron or edge circuit's size is known to within this share.
#   node_step: null  # The spacing of the node curve. By default, a twelfth of the nodes.
#   fractions: [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1]  # The grid of the neuron and edge curves.
#   neuron_target: 0.8
#   edge_target: 0.85

## Which components count as consistent.
# consensus:
#   share: 0.8  # The share of the seeds that must select a component.
#   interaction_share: 0.8  # The same for the edges between groups. The paper's code needs 1.

## The tests behind the verdict. Fix the thresholds before you look at results.
# controls:
#   min_gap: 0.1  # gap: the least effect of the counterfactual, in nats, and its least lead over a control edit.
#   min_lead: 0.05  # random_circuits and necessity: the least lead over random heads, as a share of the effect.
#   min_rank_agreement: 0.7  # exact_patching: the least Spearman correlation.
#   min_sign_agreement: 0.8  # exact_patching: the least share of the top nodes with the right sign.
#   max_completeness_error: 0.3  # exact_patching: the largest error of the input's score, as a share of the effect.
#   min_stability: 0.5  # stability: the least overlap of the seeds' heads, from 0 at chance to 1.
#   max_identity: 0.5  # leakage: the highest identity allowed across splits.
#   seeds: null  # Run the costly controls on this many of the seeds. By default, on all.
#   random_circuits: 20  # Random circuits of each kind.
#   patched_nodes: 25  # Patch this many top nodes exactly, and as many of the rest.
#   patched_pairs: 100

## An Apptainer image that exists already, for `--profile slurm`. Otherwise it is built.
# image: null

## Your SLURM site. Nothing here changes a result, and `sinfo -o "%P %G %l"` lists the choices.
# cluster:
#   account: null
#   partition: null  # For CPU jobs. By default, the cluster's own default.
#   gpu_partition: null  # By default, the first that has the GPUs.
#   gpu_type: null  # Such as a100. By default, any.
#   request_gpu: null  # Whether model jobs ask for a GPU. By default they do, unless device is cpu.
#   max_minutes: 1440  # No job asks for more time.
#   memory_factor: 1  # Scales the memory that every job asks for.
#   time_factor: 1  # Scales the time that every job asks for.
#   image_base: docker://python:3.12-slim-bookworm  # What the image is built on: an address, or an image on disk.
#   squashfs_options: null  # For the build. `-comp zstd -Xcompression-level 1` is faster than the default, gzip.

## The flip rate of every counterfactual, and of its control segment.
# survey:
#   max_entries: null

## Circuits under other counterfactuals, to compare with the main one's. Tasks and models are always compared.
# compare:
#   counterfactuals: [mask100, opposite50, permutation]
#   tasks: [synthetic, identical, approximate]  # Of the tasks, those to do it for.
#   seeds: null  # On this many of the seeds. By default, on all.

## Head types.
# heads:
#   max_pairs: 5000  # For the features and the logit lens.
#   clusters: 3
#   floors:  # The mean that a cluster needs to earn a name. With 0 the name is always given, as in the paper.
#     induction: 0.25
#     relative_position: 0.9
#     amino_acid_bias: 0.08

## Neuron concepts.
# concepts:
#   max_pairs: 5000
#   held_out: true  # Choose a neuron's concept on half of the groups and score it on the rest. The paper does both on all.
#   min_tokens: 20  # Skip a concept with fewer tokens in either class. The paper's code needs 3000.
#   outside_neurons: 500  # Also score this many neurons outside the circuit, to compare.

## Your own neuron concepts: UniProt's GFF, or a table with id, start, end and concept.
# annotations: null

## Ids of proteins or pairs whose attribution the report draws along the sequence.
# highlight: []

## Labelled data sets to probe, by name, as in {enzymes: {table: enzymes.tsv}}; docs/probes.md lists their
## keys. go_functions and countries need no table. By default, go_functions alone, except with `pairs` or the
## paper preset.
# probe_sets: null

## Tables of contrastive text pairs, by name, as in {truth: {table: pairs.tsv, poles: [Truthful,
## Untruthful]}}. france_italy needs neither key.
# probe_contrasts: {}

## How the probes are fitted.
# probes:
#   seeds: 3  # Use this many of the seeds.
#   max_per_class: null  # At most this many items of a class.
#   test_share: 0.4  # The share of the items, or of a table's folds, that is held out.
#   top_heads: 10  # The heads that vote in IPA, and that the bridge tests.
#   exemplars: 5  # The labelled proteins whose mean stands for a class.
#   asked_items: 100  # Ask a text model for its own answer on this many test items.
#   search_weights: [0.01, 0.1, 1, 10]  # The grid for each of Head2Feat's loss weights.
#   search_seeds: 1  # Search that grid on this many of the seeds.
#   head2feat:  # Its training.
#     variant: simple  # paper learns a projection for each head.
#     steps: 150
#     batch: 64
#     rate: 0.01
#     temperature: 0.2
#     epsilon: 0.1  # The softness of Sinkhorn's labels.
#     weights:  # Of the three losses.
#       attention: 1
#       instance: 1
#       prototype: 1

## How far, and on how much, a data set's steer_to targets are tried.
# steering:
#   seeds: 3  # Use this many of the seeds.
#   strengths: [-1, 1, 2, 3, 4]  # The dose curve. 0 is always added.
#   head_share: 0.04  # The share of the heads that is changed.
#   tokens: 16  # The length of a text reply.
#   window: 64  # The residues around a protein's mask.
#   examples: 200  # The masks on each side of a protein steering vector.
#   masks: 100  # The masks that choose the strength, and as many that test it.

## The probes' heads beside the causal circuit.
# bridge:
#   tasks: [synthetic, identical, approximate]  # Of the tasks, those to compare on.
#   seeds: 3  # Use this many of the seeds.
#   residues: 4  # The classes: this many of the commonest masked residues.
#   masks: 40  # The masks of each class.
#   random_draws: 10
