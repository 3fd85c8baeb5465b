format_version: 1
preset: smoke
seeds: [1]
scan: {max_length: 90}
