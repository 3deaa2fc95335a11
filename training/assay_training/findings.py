"""What a run chose and learned, for the model card."""

from collections.abc import Iterator, Mapping

from assay.features.fields import Demographics
from assay.item import Kind
from assay_export.card import Finding
from assay_training.members import FittedMember
from assay_training.models.classifier import FittedClassifier
from assay_training.models.estimators import ESTIMATORS
from assay_training.policies import FittedPolicy
from assay_training.recipe import Recipe

DISCLOSURE = "Training data in the bundle"


def findings_of(
    recipe: Recipe, members: Mapping[str, FittedMember], policies: Mapping[Kind, FittedPolicy]
) -> list[Finding]:
    found = []
    if text := " ".join(_disclosures(members)):
        text += " Share this bundle only with people who may see the training data."
        found.append(Finding(DISCLOSURE, text))
    chosen = [
        (name, ", ".join(f"{key} = {value}" for key, value in member.chosen.items()))
        for name, member in members.items()
        if member.chosen
    ]
    if chosen:
        text = "The best settings on rows that the fit left out."
        found.append(Finding("Grid search", text, ("Expert", "Settings"), chosen))
    for name, member in members.items():
        found += recipe.members[name].model.findings(name, member.spec.features, member.model)
    for kind, policy in policies.items():
        found += [one._replace(title=f"{one.title}, for {kind}s") for one in policy.findings]
    return found


def _disclosures(members: Mapping[str, FittedMember]) -> Iterator[str]:
    if keeping := [name for name, member in members.items() if _keeps_rows(member)]:
        yield (
            f"These experts compare an item with training rows: {', '.join(keeping)}. Their graphs "
            "hold those rows as vectors, from which much of a row's wording can be worked out."
        )
    if any(isinstance(member.spec.features, Demographics) for member in members.values()):
        yield "A graph holds hashes of recurring handles and places, which can be tested for."


def _keeps_rows(member: FittedMember) -> bool:
    model = member.model
    return isinstance(model, FittedClassifier) and ESTIMATORS[model.estimator].keeps_rows
