"""Forms that are derived from the fields of the model's tables."""

from studio.forms.form import Form

__all__ = ["Form"]
