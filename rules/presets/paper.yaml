# The published study. Name a UniRef50 FASTA with `proteins`. docs/method.md lists where we depart from it.
models: [esm3_open, esmc_600m]
scan: {sample: 10000000, shards: 32}
repeats: {min_exact_length: 10, balance_identity: true}
screen: {shards: 8}
pool: {extra_flips_for_esm3: [mask100, opposite50, permutation]}
search: {node_step: 100}
