from urllib.parse import parse_qsl, urlsplit

from . import views
from .dates import parse_date
from .errors import Refusal
from .money import format_amount, parse_amount, percent_of
from .records import Customer, Invoice


def whole_number(fields, name, default, allowed):
    value = fields.get(name, default)
    if type(value) is not int or value not in allowed:
        raise Refusal(400, f"{name} must be a whole number from {allowed[0]} to {allowed[-1]}")
    return value


def find(records, key):
    if str(key) not in records:
        raise Refusal(404, f"there is no record {key}")
    return records[str(key)]


class App:
    def __init__(self):
        self.customers = {}
        self.invoices = {}

    def handle(self, method, url, body=None):
        target = urlsplit(url)
        fields = {**dict(parse_qsl(target.query)), **(body or {})}
        try:
            return self.route([method, *target.path.strip("/").split("/")], fields)
        except Refusal as refusal:
            return refusal.status, {"error": str(refusal)}
        except KeyError as name:
            return 400, {"error": f"{name} is required"}

    def route(self, request, fields):
        match request:
            case ["POST", "customers"]:
                customer = Customer(len(self.customers) + 1, fields["name"], list(fields.get("tags", [])))
                self.customers[str(customer.id)] = customer
                return 201, {"id": customer.id}
            case ["POST", "invoices"]:
                return 201, views.detail(self.bill(fields))
            case ["GET", "invoices"]:
                tag = fields.get("tag")
                return 200, [views.summary(each) for each in self.invoices.values() if not tag or tag in each.tags]
            case ["GET", "invoices", key]:
                return 200, views.detail(find(self.invoices, key))
            case ["POST", "invoices", key, "payments"]:
                invoice = find(self.invoices, key)
                invoice.pay(parse_amount(fields["amount"]), fields.get("reference"))
                return 200, views.detail(invoice)
            case ["POST", "invoices", key, "tags"]:
                invoice = find(self.invoices, key)
                invoice.tag(fields["tag"])
                return 200, views.detail(invoice)
            case ["GET", "reports", "overdue"]:
                return 200, self.overdue(parse_date(fields["on"]))
            case ["GET", "reports", "export"]:
                return 200, views.table(self.invoices.values())
        raise Refusal(404, "there is no such route")

    def bill(self, fields):
        customer = find(self.customers, fields["customer"])
        net = parse_amount(fields["net"])
        invoice = Invoice(
            id=len(self.invoices) + 1,
            customer=customer,
            total=net + percent_of(net, whole_number(fields, "tax_percent", 0, range(101))),
            due=parse_date(fields["due"]),
            instalments=whole_number(fields, "instalments", 1, range(1, 37)),
            tags=customer.tags,
        )
        self.invoices[str(invoice.id)] = invoice
        return invoice

    def overdue(self, today):
        owing = [(invoice, invoice.arrears(today)) for invoice in self.invoices.values()]
        return [{**views.summary(invoice), "arrears": format_amount(cents)} for invoice, cents in owing if cents]
