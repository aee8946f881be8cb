"""AUC′ and ALC′ of any ranking."""

from nodelabel.validation.lift import alc_prime, auc_prime, curves, lift, null_standard_error

__all__ = ["alc_prime", "auc_prime", "curves", "lift", "null_standard_error"]
