# A question that is not about repeats. docs/own-data.md has the commands and the result.
pairs: cxxc.tsv
seeds: [42, 43, 44]
edge_tasks: []
