# Kesten-Pomeranz et al., "Induction Meets Biology" (arXiv 2602.23179), and the SQL for the same quantity in a run.
# A query sees only the rows of one model under the main counterfactual.
values:
  - {what: "Accuracy, synthetic (%)", esm3: "99.8", esmc: "99.9", sql: "SELECT 100 * accuracy FROM task_accuracy WHERE task = 'synthetic'"}
  - {what: "Accuracy, identical (%)", esm3: "99.0", esmc: "99.4", sql: "SELECT 100 * accuracy FROM task_accuracy WHERE task = 'identical'"}
  - {what: "Accuracy, approximate (%)", esm3: "79.0", esmc: "79.7", sql: "SELECT 100 * accuracy FROM task_accuracy WHERE task = 'approximate'"}
  - {what: "Accuracy, random positions (%)", esm3: about 30, esmc: about 30, sql: "SELECT 100 * accuracy FROM task_accuracy WHERE task = 'baseline'"}
  - {what: "Nodes in the circuit, synthetic (%)", esm3: about 14, esmc: about 25, sql: "SELECT 100 * avg(fraction) FROM circuit_quality WHERE task = 'synthetic' AND level = 'nodes'"}
  - {what: "Nodes in the circuit, identical (%)", esm3: about 14, esmc: about 25, sql: "SELECT 100 * avg(fraction) FROM circuit_quality WHERE task = 'identical' AND level = 'nodes'"}
  - {what: "Nodes in the circuit, approximate (%)", esm3: about 17, esmc: about 25, sql: "SELECT 100 * avg(fraction) FROM circuit_quality WHERE task = 'approximate' AND level = 'nodes'"}
  - {what: "Neurons kept in each MLP (%)", esm3: 2.8 ± 0.3, esmc: 7.6 ± 1.4, sql: "SELECT 100 * avg(fraction) FROM circuit_quality WHERE task = 'approximate' AND level = 'neurons'"}
  - {what: "Edges in the circuit (%)", esm3: 5.20 ± 1.02, esmc: 3.29 ± 0.62, sql: "SELECT 100 * avg(fraction) FROM circuit_quality WHERE task = 'approximate' AND level = 'edges'"}
  - {what: "IoU, approximate and synthetic", esm3: "0.67", sql: "SELECT avg(iou) FROM comparisons WHERE source = 'approximate' AND target = 'synthetic'"}
  - {what: "IoU, approximate and identical", esm3: "0.72", sql: "SELECT avg(iou) FROM comparisons WHERE source = 'approximate' AND target = 'identical'"}
  - {what: "Recall of the synthetic circuit by the approximate", esm3: "0.89", sql: "SELECT avg(recall) FROM comparisons WHERE source = 'approximate' AND target = 'synthetic'"}
  - {what: "Cross faithfulness, approximate on synthetic", esm3: "1.13", sql: "SELECT avg(faithfulness) FROM comparisons WHERE source = 'approximate' AND target = 'synthetic'"}
  - {what: "Cross faithfulness, synthetic on approximate", esm3: "0.81", sql: "SELECT avg(faithfulness) FROM comparisons WHERE source = 'synthetic' AND target = 'approximate'"}
  - {what: Consistent heads, esm3: "149", esmc: "102", sql: "SELECT sum(kept::INT) FROM consensus WHERE task = 'approximate' AND level = 'nodes' AND component LIKE 'a%'"}
  - {what: Heads ever selected, esm3: "180", esmc: "124", sql: "SELECT sum(1) FROM consensus WHERE task = 'approximate' AND level = 'nodes' AND component LIKE 'a%'"}
  - {what: Consistent MLPs, esm3: "45", esmc: "32", sql: "SELECT sum(kept::INT) FROM consensus WHERE task = 'approximate' AND level = 'nodes' AND component LIKE 'm%'"}
  - {what: Consistent neurons, esm3: "3,394", esmc: "3,510", sql: "SELECT sum(kept::INT) FROM consensus WHERE task = 'approximate' AND level = 'neurons'"}
  - {what: Neurons ever selected, esm3: "9,461", esmc: "19,233", sql: "SELECT sum(1) FROM consensus WHERE task = 'approximate' AND level = 'neurons'"}
  - {what: Relative-position heads, esm3: "99", esmc: "62", sql: "SELECT sum((label = 'relative position')::INT) FROM head_clusters WHERE task = 'approximate'"}
  - {what: Induction heads, esm3: "7", esmc: "12", sql: "SELECT sum((label = 'induction')::INT) FROM head_clusters WHERE task = 'approximate'"}
  - {what: AA-biased heads, esm3: "43", esmc: "28", sql: "SELECT sum((label = 'AA-biased')::INT) FROM head_clusters WHERE task = 'approximate'"}
  - {what: The induction heads, esm3: "a23.h5 a23.h23 a28.h13 a29.h1 a38.h10 a38.h22 a42.h5", sql: "SELECT string_agg(component, ' ' ORDER BY layer, head) FROM head_clusters WHERE task = 'approximate' AND label = 'induction'"}
  - {what: Clusters at the silhouette's peak, esm3: "3", esmc: "2", sql: "SELECT arg_max(k, silhouette) FROM cluster_quality WHERE task = 'approximate'"}
  - {what: Induction score of the induction cluster, esm3: "0.650", esmc: "0.493", sql: "SELECT mean FROM cluster_profiles WHERE task = 'approximate' AND label = 'induction' AND feature = 'induction'"}
  - {what: Repeat focus of the induction cluster, esm3: "1.003", esmc: "0.857", sql: "SELECT mean FROM cluster_profiles WHERE task = 'approximate' AND label = 'induction' AND feature = 'repeat_focus'"}
  - {what: Relative position of its cluster, esm3: "0.992", esmc: "0.987", sql: "SELECT mean FROM cluster_profiles WHERE task = 'approximate' AND label = 'relative position' AND feature = 'relative_position'"}
  - {what: Amino-acid bias of its cluster, esm3: "0.128", esmc: "0.083", sql: "SELECT mean FROM cluster_profiles WHERE task = 'approximate' AND label = 'AA-biased' AND feature = 'amino_acid_bias'"}
  - {what: AA-biased repeat-focus outliers, esm3: "13", esmc: "3", sql: "SELECT sum((focus_outlier AND label = 'AA-biased')::INT) FROM head_clusters WHERE task = 'approximate'"}
  - {what: Amino-acid neurons, esm3: "2,445", sql: "SELECT sum((category = 'amino acid')::INT) FROM neuron_concepts WHERE task = 'approximate' AND in_circuit"}
  - {what: Repeat neurons, esm3: "459", sql: "SELECT sum((category = 'repeat')::INT) FROM neuron_concepts WHERE task = 'approximate' AND in_circuit"}
  - {what: BLOSUM62 neurons, esm3: "423", sql: "SELECT sum((category = 'BLOSUM62')::INT) FROM neuron_concepts WHERE task = 'approximate' AND in_circuit"}
  - {what: "Interaction, input to relative position", esm3: "24.72", esmc: "12.14", sql: "SELECT value FROM interactions WHERE task = 'approximate' AND sign = 'positive' AND source_group = 'input' AND target_group = 'relative position'"}
  - {what: "Interaction, induction to logits", esm3: "40.94", esmc: "29.89", sql: "SELECT value FROM interactions WHERE task = 'approximate' AND sign = 'positive' AND source_group = 'induction' AND target_group = 'logits'"}
  - {what: "Interaction, MLPs to logits", esm3: "65.51", esmc: "45.84", sql: "SELECT value FROM interactions WHERE task = 'approximate' AND sign = 'positive' AND source_group = 'MLPs' AND target_group = 'logits'"}

# `paper` is the value of `setting` that gives the behaviour of the paper's code.
departures:
  - {here: "Repeats come from our own self-alignment and exact search, not from RADAR.", setting: repeats.finder, paper: radar}
  - {here: "Overlapping copies and third exact copies are dropped.", setting: repeats.strict, paper: false}
  - {here: "A control segment that does not fit is skipped.", setting: pool.control_either_side, paper: true}
  - {here: "The size is chosen on validation pairs and reported on others.", setting: splits.shares, paper: [0.5, 0.5, 0]}
  - {here: "Splits keep relatives together.", setting: splits.by, paper: entry}
  - {here: "The search returns the smallest circuit that it finds at the target.", setting: search.stop, paper: window}
  - {here: "The node target is the paper's text's, not the lower end of its code's window.", setting: target_faithfulness, paper: 0.84}
  - {here: "So is the edge target.", setting: search.edge_target, paper: 0.84}
  - {here: "An edge between groups needs four of five seeds, not all.", setting: consensus.interaction_share, paper: 1}
  - {here: "A cluster must earn the name induction; likewise the other two.", setting: heads.floors.induction, paper: 0}
  - {here: "Concepts are chosen and scored on different proteins.", setting: concepts.held_out, paper: false}
  - {here: "Rare concepts are kept.", setting: concepts.min_tokens, paper: 3000}
  - {here: "Both copies are masked beside a gap; the accuracy task insertion masks only the longer."}
  - {here: "Screening and circuits use one precision, and only conserved positions are screened."}
  - {here: "Synthetic data, masked positions and corruptions are seeded, and a control keeps its entry's mask."}
  - {here: "The map of heads shows principal components, not UMAP."}
