"""C4.5 as Weka's J48 builds it. Grafting and Re-RX use the same tree."""

from rulefront.learners.c45.classifier import C45Classifier

__all__ = ["C45Classifier"]
