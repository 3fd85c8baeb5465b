# The database, built from declared inputs and never from a glob, and the report, drawn from it alone.

EVERYTHING = ACCURACY + NODE_CIRCUITS + FINER_CIRCUITS
EVERYTHING += PROBES


rule build_database:
    """Every table of the study, with its settings and provenance."""
    input:
        files=EVERYTHING,
        stamp=stamp("build_database", study=STUDY.portable_settings()),
    output:
        results="results/results.duckdb",
        settings=table("settings"),
        provenance=table("provenance"),
    log:
        log("build_database"),
    resources:
        **needs("build_database"),
    params:
        flags=flags,
    shell:
        STAGE


rule write_report:
    """One offline HTML file, and each of its figures for a paper."""
    input:
        results="results/results.duckdb",
        stamp=stamp("write_report"),
    output:
        report="results/report.html",
        figures=directory("results/figures"),
    log:
        log("write_report"),
    resources:
        **needs("write_report"),
    params:
        flags=flags,
    shell:
        STAGE
