gyre keygen --out keys
printf 'pay = decimal(uint14,1) not null\n' > pay.schema
printf 'pay\n120\n31.5\n' > north.csv
printf 'pay\n99.5\n' > south.csv
gyre encrypt north.csv --key keys/public.key --schema pay.schema --out north.gyre
gyre encrypt south.csv --key keys/public.key --schema pay.schema --out south.gyre
gyre query north.gyre south.gyre "SELECT COUNT(*) AS n, SUM(pay) AS total FROM t" --key keys/server.key --out pay.gyre
gyre decrypt pay.gyre --key keys/client.key
gyre keygen --from keys/client.key --out NEW
