gyre keygen  --out keys
gyre encrypt examples/loans.csv --key keys/client.key --out loans.gyre
gyre query   loans.gyre "SELECT COUNT(*) FROM loans WHERE defaulted" --key keys/server.key --out result.gyre
gyre decrypt result.gyre --key keys/client.key
gyre inspect loans.gyre >/dev/null
gyre devices >/dev/null
gyre decrypt result.gyre --key keys/client.key --raw --out result.csv
cat result.csv
gyre explain loans.gyre "SELECT COUNT(*) FROM t WHERE age >= 40" --device cpu --memory 1G --json >plan.json
for field in plan rows bootstraps layers memory_bytes device seconds; do grep -o "\"$field\"" plan.json | sort -u; done
