# A question that is not about repeats. First: plmcircuits pairs --motif 'C-x(2)-C' -o cxxc.tsv
preset: full
pairs: cxxc.tsv
