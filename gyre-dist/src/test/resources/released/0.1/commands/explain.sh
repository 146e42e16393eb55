gyre explain examples/loans.csv "SELECT COUNT(*), AVG(amount) FROM loans WHERE age >= 40 AND defaulted" >plan.txt
test -s plan.txt
