import unittest

from ledger.app import App


class ApiTest(unittest.TestCase):
    def setUp(self):
        self.call = App().handle
        self.call("POST", "/customers", {"name": "Corner Bakery"})

    def bill(self, **fields):
        return self.call("POST", "/invoices", {"customer": 1, "net": "100.00", "due": "2027-01-31", **fields})[1]

    def test_adds_tax(self):
        self.assertEqual(self.bill(tax_percent=20)["total"], "120.00")

    def test_is_paid_in_parts_and_never_overpaid(self):
        self.bill()
        self.assertEqual(self.call("POST", "/invoices/1/payments", {"amount": "60.25"})[1]["balance"], "39.75")
        self.assertEqual(self.call("POST", "/invoices/1/payments", {"amount": "40"})[0], 422)
        self.assertEqual(self.call("POST", "/invoices/1/payments", {"amount": "39.75"})[1]["status"], "paid")

    def test_instalments_fall_monthly(self):
        schedule = self.bill(instalments=2)["schedule"]
        self.assertEqual([part["due"] for part in schedule], ["2027-01-31", "2027-02-28"])

    def test_reports_arrears(self):
        self.bill(instalments=2)
        self.assertEqual(self.call("GET", "/reports/overdue?on=2027-02-10")[1][0]["arrears"], "50.00")
