"""The ten countries of Beck, Fürnkranz and Huynh (2024), Table 1, whose figures are from Our World in Data."""

import pandas as pd

from rulefront.data.features import Features
from rulefront.data.labels import encode_labels
from rulefront.learners.training import Training

COUNTRIES = pd.DataFrame.from_dict(
    {
        "Austria": (84, 42.8, 6.9, "E"),
        "Bolivia": (1099, 23.9, 1.8, "SA"),
        "Brazil": (8515, 32.8, 2.2, "SA"),
        "Czechia": (79, 42.6, 9.3, "E"),
        "Ecuador": (284, 27.6, 2.3, "SA"),
        "Slovakia": (49, 40.6, 6.1, "E"),
        "Albania": (29, 37.3, 1.7, "E"),
        "Germany": (357, 44.9, 8.0, "E"),
        "Kosovo": (11, 30.5, 4.8, "E"),
        "Uruguay": (176, 35.2, 2.3, "SA"),
    },
    orient="index",
    columns=["size", "age", "CO2", "class"],
)
TRAIN, TEST = COUNTRIES[:6], COUNTRIES[6:]


def training_of(X, y=None, class_weight=None, as_published=False):
    if y is None:
        X, y = X.drop(columns="class"), X["class"]
    classes, positions = encode_labels(y)
    training = Training(Features.of(X), positions, classes, class_weight=class_weight)
    training.as_published = as_published
    return training


def wrong(ruleset, countries=TEST):
    return list(countries.index[ruleset.predict(countries) != countries["class"]])
