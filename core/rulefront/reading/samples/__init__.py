"""Public tables that ship with the package. README.md gives their source and licence."""

from dataclasses import dataclass
from pathlib import Path

from rulefront.data.task import CLASSIFICATION, REGRESSION, Task

_SOURCE = "UCI Machine Learning Repository, CC BY 4.0"


@dataclass(frozen=True)
class SampleTable:
    """`categorical` names the columns whose categories are written as numbers."""

    name: str
    title: str
    description: str
    target: str
    categorical: tuple[str, ...]
    rows: int
    credit: str
    task: Task = CLASSIFICATION

    @property
    def path(self) -> Path:
        return Path(__file__).with_name(f"{self.name}.csv")


SAMPLES: dict[str, SampleTable] = {
    sample.name: sample
    for sample in (
        SampleTable(
            name="german",
            title="German credit",
            description="Is a loan applicant a good or a bad credit risk?",
            target="class",
            categorical=(),
            rows=1000,
            credit=f"Statlog (German Credit Data), {_SOURCE}",
        ),
        SampleTable(
            name="bank-marketing",
            title="Bank marketing",
            description="Will a customer open a term deposit after a sales call? Few do.",
            target="y",
            categorical=(),
            rows=4521,
            credit=f"Bank Marketing, {_SOURCE}",
        ),
        SampleTable(
            name="heart",
            title="Heart disease",
            description="Does a patient have heart disease, going by 13 clinical findings?",
            target="class",
            categorical=(
                "sex",
                "chest",
                "fasting_blood_sugar",
                "resting_electrocardiographic_results",
                "exercise_induced_angina",
                "slope",
                "thal",
            ),
            rows=270,
            credit=f"Statlog (Heart), {_SOURCE}",
        ),
        SampleTable(
            name="zoo",
            title="Zoo animals",
            description="Which of seven groups does an animal belong to?",
            target="type",
            categorical=(),
            rows=101,
            credit=f"Zoo, {_SOURCE}",
        ),
        SampleTable(
            name="concrete",
            title="Concrete strength",
            description="How strong will a concrete be, going by its mixture and age? The answer is an amount.",
            target="compressive_strength",
            categorical=(),
            rows=1030,
            credit=f"Concrete Compressive Strength (Yeh 1998), {_SOURCE}",
            task=REGRESSION,
        ),
    )
}
