from typing import Any

from django import forms

from agents_app.definitions.rewording import reworded

from .errors import Refused
from .money import check_currency, to_decimal, to_minor


class MoneyForm(forms.ModelForm):
    """Shows and takes amounts as people write them, for a model that stores minor units and a `currency`."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in self._amount_fields():
            if self.instance.pk and (minor := getattr(self.instance, name)) is not None:
                self.initial[name] = to_decimal(minor, self.instance.currency)

    def _amount_fields(self) -> list[str]:
        return [name for name, field in self.fields.items() if isinstance(field, forms.DecimalField)]

    def clean_currency(self) -> str:
        currency: str = self.cleaned_data["currency"].upper()
        try:
            check_currency(currency)
        except Refused as refusal:
            raise forms.ValidationError(reworded(str(refusal))) from None
        return currency

    def clean(self) -> dict[str, Any]:
        super().clean()
        if not (currency := self.cleaned_data.get("currency")):
            return self.cleaned_data  # Its own field says why.
        for name in self._amount_fields():
            if (amount := self.cleaned_data.get(name)) is not None:
                try:
                    self.cleaned_data[name] = to_minor(amount, currency)
                except Refused as refusal:
                    self.add_error(name, reworded(str(refusal)))
        return self.cleaned_data
