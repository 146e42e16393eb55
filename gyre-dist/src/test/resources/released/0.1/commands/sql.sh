gyre try examples/loans.csv "SELECT COUNT(*), AVG(amount) FROM loans WHERE age >= 40 AND defaulted" --simulate
gyre try examples/loans.csv --simulate "SELECT city, COUNT(*) AS loans, CAST(AVG(rate) AS DECIMAL(9, 2)) AS rate
FROM loans
WHERE opened >= DATE '2024-01-01' - INTERVAL '1' YEAR AND city NOT IN ('Oslo')
GROUP BY city HAVING SUM(amount) > 100000
ORDER BY loans DESC LIMIT 2"
