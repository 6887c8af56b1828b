"""Small campaigns on mixed variables: laboratory models and scikit-learn's, to report on and to tune on."""

from benchmarks.problems.campaigns import biology, chemistry, models, workshop

REPORT = {
    "crystallisation": chemistry.CRYSTALLISATION,
    "electrolyte": chemistry.ELECTROLYTE,
    "assay": biology.ASSAY,
    "nanoparticles": biology.NANOPARTICLES,
    "perovskite": workshop.PEROVSKITE,
    "welding": workshop.WELDING,
}
TUNING = {
    "coupling": chemistry.COUPLING,
    "flow-reactor": chemistry.FLOW_REACTOR,
    "chromatography": chemistry.CHROMATOGRAPHY,
    "fermentation": biology.FERMENTATION,
    "amplification": biology.AMPLIFICATION,
    "printing": workshop.PRINTING,
    "concrete": workshop.CONCRETE,
    "espresso": workshop.ESPRESSO,
}
REPORT_MODELS = {"digits": models.DIGITS, "boosting": models.BOOSTING}
TUNING_MODELS = {"svr": models.SVR, "ridge": models.RIDGE, "neighbours": models.NEIGHBOURS}
MODELS = REPORT_MODELS | TUNING_MODELS
CAMPAIGNS = REPORT | TUNING | MODELS
