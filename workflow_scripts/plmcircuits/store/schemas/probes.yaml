probe_items:
  about: Each probe data set's items, by split (train or test). `kind` says whether `content` is a sequence or a text.
  keys: [dataset]
  columns: {item: string, kind: string, content: string, label: string, group_id: string, split: string}
probe_answers:
  about: The class that a text model names when it is asked, for a sample of the test items.
  keys: [model, dataset]
  columns: {item: string, answer: string}
probe_metrics:
  about: Each method's metrics on the train and test splits, and the labels that it used. `shuffled` rows were fitted on shuffled labels.
  keys: [model, dataset, seed]
  columns: {method: string, labels_used: string, shuffled: bool, split: string, metric: string, value: float}
probe_heads:
  about: Each head's macro-F1 on the training items (ipa) and its mean attention (head2feat). Rank 1 is the best.
  keys: [model, dataset, seed]
  columns: {method: string, component: string, layer: int, head: int, score: float, rank: int}
probe_search:
  about: Head2Feat's accuracy under each mix of its losses, on training items whose labels the fit did not see.
  keys: [model, dataset, seed]
  columns: {attention: float, instance: float, prototype: float, validation: float, chosen: bool}
probe_predictions:
  about: Head2Feat on the test items. The probabilities follow the sorted labels, and x and y are the scores' first principal components.
  keys: [model, dataset, seed]
  columns: {item: string, label: string, predicted: string, probabilities: "float[]", x: float, y: float}
probe_contrasts:
  about: Each head's contrastive influence, from all of a set's pairs (`score`) and from its first pair.
  keys: [model, dataset]
  columns: {pair_set: string, pairs: int, component: string, layer: int, head: int, score: float, first_pair: float}
steering:
  about: The dose curves on the validation prompts, and the chosen strength on the test prompts. `effect` is how far the target was taken up, and `correct` how right the answers stayed.
  keys: [model, dataset, seed]
  columns: {target: string, method: string, control: string, n_heads: int, strength: float, split: string, chosen: bool, effect: float, correct: float}
steering_replies:
  about: Every reply behind a text model's `steering` rows, with the class that the judge gave it.
  keys: [model, dataset, seed]
  columns: {target: string, method: string, control: string, strength: float, split: string, prompt: string, reply: string, judged: string, correct: bool}
bridge:
  about: Each method's top heads on a repeat task. Their overlap with the node circuit, their faithfulness with every MLP kept, and the share of the effect that patching them removes; or the `obstacle`.
  keys: [model, task, counterfactual, seed]
  columns: {method: string, n_heads: int, heads: "string[]", circuit_heads: int, overlap: int, chance: float, p_value: float, faithfulness: float, removed: float, obstacle: string}
