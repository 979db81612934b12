import csv
import io

from .money import format_amount


def summary(invoice):
    return {
        "id": invoice.id,
        "customer": invoice.customer.name,
        "total": format_amount(invoice.total),
        "balance": format_amount(invoice.balance),
        "status": "open" if invoice.balance else "paid",
    }


def detail(invoice):
    schedule = [{"due": day.isoformat(), "amount": format_amount(share)} for day, share in invoice.schedule()]
    return {**summary(invoice), "tags": sorted(invoice.tags), "schedule": schedule}


def table(invoices):
    out = io.StringIO()
    writer = csv.DictWriter(out, ["id", "customer", "total", "balance", "status"])
    writer.writeheader()
    writer.writerows(map(summary, invoices))
    return out.getvalue()
