gyre try examples/loans.csv "SELECT COUNT(*), SUM(amount) FROM loans WHERE age >= 40 AND defaulted"
