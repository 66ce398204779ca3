"""Choosing a method and its settings by cross-validation."""

from collections.abc import Iterable
from typing import Unpack

from facerec.api.keywords import TuneOptions, checked
from facerec.evaluation.dataset import datasets
from facerec.evaluation.sweep import Trial, tuning_trials
from facerec.features.methods import AUTO
from facerec.inputs.labelled import find_labelled
from facerec.inputs.memory import Pictures
from facerec.model.judging import one_person
from facerec.recognition.settings import Settings, methods_for


@checked
def tune(
    sources: Pictures,
    method: str | None = None,
    *,
    labels: Iterable[object] | None = None,
    **options: Unpack[TuneOptions],
) -> list[Trial]:
    """Cross-validate the methods, components and k that are not given. The best is first; ties go to the defaults."""
    chosen = [method] if method and method != AUTO else methods_for(options)
    Settings.of(chosen[0], options)  # refuses bad settings before any picture is read
    read = datasets(
        [find_labelled(sources, one_person, labels, xmp=bool(options.get("xmp")))],
        chosen,
        options.get("size"),
        bool(options.get("strict")),
        options,
    )
    trials = (
        trial for data in read for trial in tuning_trials(data, Settings.of(data.method, options), options.get("k"))
    )
    return sorted(trials, key=lambda trial: -trial.accuracy)
