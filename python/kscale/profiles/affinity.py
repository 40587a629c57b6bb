"""The node affinity that a profile adds to every pod."""

import re
from typing import Literal, Self

from pydantic import Field, model_validator

from kscale.profiles.fields import Integer, LabelKey, Section, check_label_value


class LabelRequirement(Section):
    key: LabelKey
    operator: Literal["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"]
    values: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _check_values(self) -> Self:
        if self.operator in ("In", "NotIn") and not self.values:
            raise ValueError(f"{self.operator} needs values")
        if self.operator in ("Exists", "DoesNotExist") and self.values:
            raise ValueError(f"{self.operator} takes no values")
        if self.operator in ("Gt", "Lt") and not (len(self.values) == 1 and _is_int64(self.values[0])):
            raise ValueError(f"{self.operator} needs one whole number as its value")
        for value in self.values:
            check_label_value(value)
        return self


class FieldRequirement(Section):
    key: Literal["metadata.name"]
    operator: Literal["In", "NotIn"]
    values: tuple[str]


class Term(Section):
    match_expressions: tuple[LabelRequirement, ...] = ()
    match_fields: tuple[FieldRequirement, ...] = ()

    def for_engine(self) -> dict[str, object]:
        return {
            "labels": [requirement.model_dump() for requirement in self.match_expressions],
            "names": [requirement.model_dump() for requirement in self.match_fields],
        }


class RequiredTerms(Section):
    node_selector_terms: tuple[Term, ...] = ()


class PreferredTerm(Section):
    weight: Integer = 0
    preference: Term = Term()


class NodeAffinity(Section):
    required: RequiredTerms | None = Field(default=None, alias="requiredDuringSchedulingIgnoredDuringExecution")
    preferred: tuple[PreferredTerm, ...] = Field(default=(), alias="preferredDuringSchedulingIgnoredDuringExecution")


def _is_int64(text: str) -> bool:
    return bool(re.fullmatch("[0-9]{1,19}", text)) and int(text) < 2**63
