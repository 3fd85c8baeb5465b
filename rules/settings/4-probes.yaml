probe_sets:
  type: [object, "null"]
  default: null
  description: >-
    Labelled data sets to probe, by name, as in {enzymes: {table: enzymes.tsv}}; docs/probes.md lists their keys.
    go_functions and countries need no table. By default, go_functions alone, except with `pairs` or the paper preset.
  propertyNames: &name {pattern: '^[A-Za-z0-9][A-Za-z0-9_-]{0,79}$'}
  additionalProperties:
    properties:
      table: {type: string, format: path, description: "A probe table, or a folder of XQuAD's JSON files."}
      classes: {type: array, items: {type: string}, default: [], description: Use only these labels.}
      model: &model {type: string, default: HuggingFaceTB/SmolLM2-135M-Instruct, description: For text. Proteins use `models`.}
      template: {type: string, pattern: '\{\}', default: "{}", description: Each text and each class name takes the place of the braces.}
      pooling: &pooling {type: string, enum: [mean, last], default: mean}
      max_tokens: &tokens {type: integer, minimum: 1, default: 32, description: Read this much of each text.}
      question: {type: [string, "null"], pattern: '\{\}', default: null, description: What the model is asked for its own answer.}
      steer_to: {type: array, items: {type: string}, default: [], description: "Classes or, for proteins, residues such as K or DE."}
      steer_from: {type: [string, "null"], default: null, description: "The class to move away from. By default, all the others."}
      instruction: {type: string, default: "Answer in {}.", description: What patching's reference run is told.}
      prompts: {type: [string, "null"], format: path, default: null, description: "A table of prompt and answer. By default, 20 embedded questions."}
probe_contrasts:
  type: object
  default: {}
  description: >-
    Tables of contrastive text pairs, by name, as in {truth: {table: pairs.tsv, poles: [Truthful, Untruthful]}}.
    france_italy needs neither key.
  propertyNames: *name
  additionalProperties:
    properties:
      table: {type: string, format: path, description: "The columns positive and negative, and optionally set."}
      poles: {type: array, items: {type: string}, minItems: 2, maxItems: 2, description: The two words whose difference is the prototype.}
      model: *model
      pooling: *pooling
      max_tokens: *tokens
probes:
  description: How the probes are fitted.
  properties:
    seeds: {type: integer, minimum: 1, default: 3, description: Use this many of the seeds.}
    max_per_class: {type: [integer, "null"], minimum: 2, default: null, description: At most this many items of a class.}
    test_share: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1, default: 0.4, description: "The share of the items, or of a table's folds, that is held out."}
    top_heads: {type: integer, minimum: 1, default: 10, description: "The heads that vote in IPA, and that the bridge tests."}
    exemplars: {type: integer, minimum: 1, default: 5, description: The labelled proteins whose mean stands for a class.}
    asked_items: {type: integer, minimum: 0, default: 100, description: Ask a text model for its own answer on this many test items.}
    search_weights: {type: array, items: {type: number, exclusiveMinimum: 0}, default: [0.01, 0.1, 1, 10], description: The grid for each of Head2Feat's loss weights.}
    search_seeds: {type: integer, minimum: 0, default: 1, description: Search that grid on this many of the seeds.}
    head2feat:
      description: Its training.
      properties:
        variant: {type: string, enum: [simple, paper], default: simple, description: paper learns a projection for each head.}
        steps: {type: integer, minimum: 1, default: 150}
        batch: {type: integer, minimum: 2, default: 64}
        rate: {type: number, exclusiveMinimum: 0, default: 0.01}
        temperature: {type: number, exclusiveMinimum: 0, default: 0.2}
        epsilon: {type: number, exclusiveMinimum: 0, default: 0.1, description: The softness of Sinkhorn's labels.}
        weights:
          description: Of the three losses.
          properties:
            attention: &weight {type: number, minimum: 0, default: 1}
            instance: *weight
            prototype: *weight
steering:
  description: How far, and on how much, a data set's steer_to targets are tried.
  properties:
    seeds: {type: integer, minimum: 0, default: 3, description: Use this many of the seeds.}
    strengths: {type: array, items: {type: number}, contains: {exclusiveMinimum: 0}, default: [-1, 1, 2, 3, 4], description: The dose curve. 0 is always added.}
    head_share: {type: number, exclusiveMinimum: 0, maximum: 1, default: 0.04, description: The share of the heads that is changed.}
    tokens: {type: integer, minimum: 1, default: 16, description: The length of a text reply.}
    window: {type: integer, minimum: 8, default: 64, description: The residues around a protein's mask.}
    examples: {type: integer, minimum: 1, default: 200, description: The masks on each side of a protein steering vector.}
    masks: {type: integer, minimum: 1, default: 100, description: "The masks that choose the strength, and as many that test it."}
bridge:
  description: The probes' heads beside the causal circuit.
  properties:
    tasks: {type: array, items: {type: string, format: task}, default: [synthetic, identical, approximate], description: "Of the tasks, those to compare on."}
    seeds: {type: integer, minimum: 0, default: 3, description: Use this many of the seeds.}
    residues: {type: integer, minimum: 2, maximum: 20, default: 4, description: "The classes: this many of the commonest masked residues."}
    masks: {type: integer, minimum: 4, default: 40, description: The masks of each class.}
    random_draws: {type: integer, minimum: 1, default: 10}
