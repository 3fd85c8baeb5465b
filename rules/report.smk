# The database, built from declared inputs and never from a glob, and the report, drawn from it alone.

CONTROLS = control_tables(**MAIN)
EVERYTHING = ACCURACY + NODE_CIRCUITS + FINER_CIRCUITS + CONTROLS + COMPARISONS + HEADS + CONCEPTS + MECHANISM
EVERYTHING += PROBES
FIRST = MAIN | {"model": list(STUDY.models)[:1], "task": STUDY.tasks[:1]}
QUICK = accuracy_tables(FIRST["model"], FIRST["task"]) + node_circuit_tables(**FIRST) + control_tables(**FIRST)


wildcard_constraints:
    scope="(?:quick/)?",


rule build_database:
    """Every table of the study, with its settings and provenance."""
    input:
        files=lambda w: QUICK if w.scope else EVERYTHING,
        stamp=stamp("build_database", study=STUDY.portable_settings()),
    output:
        results="results/{scope}results.duckdb",
        settings="results/{scope}settings/data.parquet",
        provenance="results/{scope}provenance/data.parquet",
    log:
        "results/logs/{scope}build_database.log",
    resources:
        **needs("build_database"),
    params:
        flags=flags,
    shell:
        STAGE


rule write_report:
    """One offline HTML file, and each of its figures for a paper."""
    input:
        results="results/{scope}results.duckdb",
        stamp=stamp("write_report"),
    output:
        report="results/{scope}report.html",
        figures=directory("results/{scope}figures"),
    log:
        "results/logs/{scope}write_report.log",
    resources:
        **needs("write_report"),
    params:
        flags=flags,
    shell:
        STAGE
