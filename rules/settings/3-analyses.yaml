survey:
  description: The flip rate of every counterfactual, and of its control segment.
  properties:
    max_entries: {type: [integer, "null"], minimum: 1, default: null}
compare:
  description: Circuits under other counterfactuals, to compare with the main one's. Tasks and models are always compared.
  properties:
    counterfactuals: {type: array, items: {type: string, format: counterfactual}, default: [mask100, opposite50, permutation]}
    tasks: {type: array, items: {type: string, format: task}, default: [synthetic, identical, approximate], description: "Of the tasks, those to do it for."}
    seeds: {type: [integer, "null"], minimum: 1, default: null, description: "On this many of the seeds. By default, on all."}
heads:
  description: Head types.
  properties:
    max_pairs: {type: integer, minimum: 1, default: 5000, description: For the features and the logit lens.}
    clusters: {type: integer, minimum: 2, maximum: 10, default: 3}
    floors:
      description: The mean that a cluster needs to earn a name. With 0 the name is always given, as in the paper.
      properties:
        induction: {type: number, minimum: 0, default: 0.25}
        relative_position: {type: number, minimum: 0, default: 0.9}
        amino_acid_bias: {type: number, minimum: 0, default: 0.08}
concepts:
  description: Neuron concepts.
  properties:
    max_pairs: {type: integer, minimum: 2, default: 5000}
    held_out: {type: boolean, default: true, description: Choose a neuron's concept on half of the groups and score it on the rest. The paper does both on all.}
    min_tokens: {type: integer, minimum: 1, default: 20, description: Skip a concept with fewer tokens in either class. The paper's code needs 3000.}
    outside_neurons: {type: integer, minimum: 0, default: 500, description: "Also score this many neurons outside the circuit, to compare."}
annotations: {type: [string, "null"], format: path, default: null, description: "Your own neuron concepts: UniProt's GFF, or a table with id, start, end and concept."}
highlight: {type: array, items: {type: string}, default: [], description: Ids of proteins or pairs whose attribution the report draws along the sequence.}
