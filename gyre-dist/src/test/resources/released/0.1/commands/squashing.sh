gyre keygen  --squash --out keys
printf 'amount\n120\n31\n' > loans.csv
gyre encrypt loans.csv --key keys/client.key --out loans.gyre
gyre query   loans.gyre "SELECT SUM(amount) FROM loans" --squash --key keys/server.key --out result.gyre
gyre decrypt result.gyre --key keys/client.key
gyre keygen --squash --from keys/client.key --out squashing-keys
