"""Fits and held-out comparisons, from the table of each subject's accuracy."""

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from semres.scoring.intervals import mean_interval
from semres_book.living.people.models import models

REFERENCE, SHUFFLED = "Eq. 8", "shuffled errors"


def parameters(table: pd.DataFrame) -> pd.DataFrame:
    """Eq. 8 and its noisy form, fitted to each subject: means with intervals over subjects."""
    plain, noisy = models()[REFERENCE], models()["Eq. 8 with noise"]
    rows = []
    for experiment, study in table.groupby("experiment"):
        subjects = [subject for _, subject in study.groupby("subject")]
        plain_fits, noisy_fits = (
            model.parameters.iloc[[*map(model.fit, subjects)]] for model in (plain, noisy)
        )
        rows.append(
            {
                "": experiment,
                "subjects": len(subjects),
                "b": mean_interval(plain_fits.b),
                "with noise: b": mean_interval(noisy_fits.b),
                "Δ": mean_interval(noisy_fits.noise),
            }
        )
    return pd.DataFrame(rows)


def shuffle_control(table: pd.DataFrame) -> pd.DataFrame:
    """How well Eq. 8 fits each experiment's mean accuracies, real and shuffled."""
    model = models()[REFERENCE]
    rows = []
    for experiment, study in table.groupby("experiment"):
        means = study.groupby("n", as_index=False)[["accuracy", "shuffled"]].mean()
        row = {"": experiment, "study": study["name"].iloc[0]}
        for column, label in (("accuracy", "real"), ("shuffled", "shuffled")):
            point = model.fit(study, column)
            row[f"b, {label}"] = model.parameters.b[point]
            row[f"RMSE, {label}"] = np.sqrt(
                np.mean((means[column] - model.predict(point, means.n)) ** 2)
            )
        rows.append(row)
    return pd.DataFrame(rows)


def held_out(table: pd.DataFrame) -> pd.DataFrame:
    """Each model's prediction for each subject, fitted to the experiment's other subjects."""
    tables = []
    for _, study in table.groupby("experiment"):
        for subject, test in study.groupby("subject"):
            train = study[study.subject != subject]
            predictions = {
                name: model.predict(model.fit(train), test.n) for name, model in models().items()
            }
            predictions[SHUFFLED] = train.groupby("n").shuffled.mean()[test.n].to_numpy()
            tables += [test.assign(model=name, predicted=p) for name, p in predictions.items()]
    return pd.concat(tables, ignore_index=True)


def advantage(predictions: pd.DataFrame) -> pd.DataFrame:
    """Each subject's held-out log-likelihood under each model minus Eq. 8's, in nats per 100 trials."""
    p, a = predictions.predicted, predictions.accuracy
    loss = predictions.assign(loss=predictions.trials * (rel_entr(a, p) + rel_entr(1 - a, 1 - p)))
    sums = loss.groupby(["experiment", "subject", "model"], sort=False)[["loss", "trials"]].sum()
    each = (100 * sums.loss / sums.trials).unstack("model", sort=False)
    return each.drop(columns=REFERENCE).rsub(each[REFERENCE], axis=0)
