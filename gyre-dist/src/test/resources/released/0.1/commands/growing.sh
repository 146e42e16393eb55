gyre keygen --out keys
printf 'amount\n120\n31\n' > january.csv
printf 'amount\n99\n' > march.csv
printf 'amount\n7\n' > april.csv
gyre encrypt january.csv --key keys/client.key --out january.gyre
gyre encrypt march.csv --schema january.gyre --key keys/client.key --out march.gyre
gyre query january.gyre march.gyre "SELECT SUM(amount) FROM t" --key keys/server.key --out result.gyre
gyre decrypt result.gyre --key keys/client.key
gyre encrypt april.csv --key keys/client.key --out march.gyre --append
gyre decrypt march.gyre --key keys/client.key
