gyre keygen --out keys
mkdir ages
printf 'age\n41\n39\n' > north.csv
printf 'age\n40\n63\n' > south.csv
gyre encrypt north.csv --key keys/client.key --out ages/north.gyre
gyre encrypt south.csv --key keys/client.key --out ages/south.gyre

gyre query ages "SELECT COUNT(*) FROM ages WHERE age >= 40" --key keys/server.key --out result.gyre --spark 'local[2]'
gyre decrypt result.gyre --key keys/client.key
