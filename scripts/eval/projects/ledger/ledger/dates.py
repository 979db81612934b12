from calendar import monthrange
from datetime import date

from .errors import Refusal


def parse_date(text):
    try:
        return date.fromisoformat(text)
    except (TypeError, ValueError):
        raise Refusal(400, f"{text} is not a date") from None


def add_months(day, months):
    count = day.month + months
    year, month = day.year + count // 12, (count - 1) % 12 + 1
    return date(year, month, min(day.day, monthrange(year, month)[1]))
