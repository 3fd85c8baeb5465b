# The controls and the verdict. The gap control runs earlier, in build_pool, so that it can end a study.

LIMITS = CONFIG["controls"]
TESTED = ["pool", *(f"seed{seed}" for seed in STUDY.first_seeds(LIMITS["seeds"]))]
JUDGED_ELSEWHERE = ("seeds", "min_gap", "min_stability", "max_identity")


def control_tables(**keys):
    return tables("control_tests", "controls", part=[*TESTED, "seeds"], **keys)


rule challenge_circuit:
    """Random circuits, knock-outs and exact patching, for one seed."""
    input:
        **MODEL,
        pairs=table("pairs"),
        circuits=table("circuits", level="nodes"),
        stamp=stamp(
            "challenge_circuit",
            options={key: value for key, value in LIMITS.items() if key not in JUDGED_ELSEWHERE},
            steps=CONFIG["attribution"]["steps"],
            **COMPUTE,
        ),
    output:
        control_tests=table("control_tests", part="seed{seed}"),
    log:
        log("challenge_circuit", *RUN),
    resources:
        **needs("challenge_circuit"),
    params:
        flags=flags,
    shell:
        STAGE


rule judge_circuit:
    """Stability, leakage, and the verdict."""
    input:
        models=table("models"),
        pools=table("pools"),
        pairs=tables("pairs", seed=SEEDS),
        circuits=tables("circuits", seed=SEEDS, level="nodes"),
        circuit_quality=tables("circuit_quality", seed=SEEDS, level="nodes"),
        earlier_tests=tables("control_tests", part=TESTED),
        stamp=stamp(
            "judge_circuit",
            min_stability=LIMITS["min_stability"],
            max_identity=LIMITS["max_identity"],
            seeds=sorted(SEEDS),
            tested=sorted(TESTED),
        ),
    output:
        control_tests=table("control_tests", part="seeds"),
        controls=table("controls"),
    log:
        log("judge_circuit", *POOL),
    resources:
        **needs("judge_circuit"),
    params:
        flags=flags,
    shell:
        STAGE
