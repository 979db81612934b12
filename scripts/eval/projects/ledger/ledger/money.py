import re

from .errors import Refusal

AMOUNT = re.compile(r"(\d+)(?:\.(\d{1,2}))?")


def parse_amount(text):
    match = AMOUNT.fullmatch(str(text))
    if not match:
        raise Refusal(400, f"{text} is not an amount")
    units, cents = match.groups("0")
    return int(units) * 100 + int(cents)


def format_amount(cents):
    return f"{cents // 100}.{cents % 100:02}"


def percent_of(cents, percent):
    return (cents * percent + 50) // 100


def split(cents, parts):
    share, rest = divmod(cents, parts)
    return [share + (number < rest) for number in range(1, parts + 1)]
