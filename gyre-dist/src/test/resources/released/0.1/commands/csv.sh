cat > loans.schema <<'END'
# loans.schema
age    = uint8 not null
amount = decimal(9,2)
city   = text(64) not null
opened = date not null clear
END
gyre try examples/loans.csv "SELECT city, MAX(amount) FROM t WHERE opened < DATE '2021-06-01' GROUP BY city ORDER BY 1" --schema loans.schema --simulate
printf 'Export\nid;paid;day;shop;note\nunit;EUR;;;\n007;1.234,50;01/02/24;Malm\xf6;x\n008;?;02/02/24;Lund\nTotal;1.234,50;;;\n' > saved.csv
gyre try saved.csv "SELECT * FROM t" --simulate --encoding windows-1252 --separator ';' --header-line 2 --skip-line 3 --skip-line 6 \
  --ragged fill --null '?' --decimal-mark comma --date-order dmy --type id=integer --columns id,paid,day,shop --clear shop
