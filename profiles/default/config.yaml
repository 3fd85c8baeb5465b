# Snakemake applies this profile to every run. It looks for it here, beside the Snakefile.

# A table with a new mtime is compared by content, which by default happens only below 1 MB.
max-checksum-file-size: 1073741824
# Outputs are written whole or not at all, so an interrupted job can simply run again.
rerun-incomplete: true
