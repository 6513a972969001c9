"""How pages write money and shares. A missing figure is a dash."""

from django import template

register = template.Library()
MISSING = "–"


@register.filter
def money(amount: float | None, symbol: str = "") -> str:
    if amount is None or amount == "":
        return MISSING
    return f"{'−' * (round(amount) < 0)}{symbol}{abs(amount):,.0f}"


@register.filter
def money_change(amount: float | None, symbol: str = "") -> str:
    return "+" * bool(amount and round(amount) > 0) + money(amount, symbol)


@register.filter
def percent(share: float | None, decimals: int = 0) -> str:
    if share is None or share == "":
        return MISSING
    return f"{share:z,.{decimals}%}".replace("-", "−")


@register.filter
def percent_change(share: float | None, decimals: int = 0) -> str:
    return "+" * bool(share and round(100 * share, decimals) > 0) + percent(share, decimals)
