from dataclasses import dataclass, field
from datetime import date

from .dates import add_months
from .errors import Refusal
from .money import split


@dataclass
class Customer:
    id: int
    name: str
    tags: list


@dataclass
class Invoice:
    id: int
    customer: Customer
    total: int
    due: date
    instalments: int
    tags: list
    payments: dict = field(default_factory=dict)

    @property
    def paid(self):
        return sum(self.payments.values())

    @property
    def balance(self):
        return self.total - self.paid

    def schedule(self):
        shares = split(self.total, self.instalments)
        return [(add_months(self.due, index), share) for index, share in enumerate(shares)]

    def arrears(self, today):
        return max(sum(share for day, share in self.schedule() if day < today) - self.paid, 0)

    def pay(self, amount, reference=None):
        if reference in self.payments:
            return
        if not 0 < amount <= self.balance:
            raise Refusal(422, "a payment must be above zero and within the balance")
        self.payments[reference or object()] = amount

    def tag(self, name):
        if name not in self.tags:
            self.tags.append(name)
