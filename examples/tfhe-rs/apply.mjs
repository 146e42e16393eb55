// Asks LoanService.java for a decision on each income and debt. The secret key never leaves this process.
import tfhe from 'node-tfhe';

const [service, ...amounts] = process.argv.slice(2);
const isAmount = (text) => /^\d+$/.test(text) && Number(text) < 2 ** 32;
if (amounts.length === 0 || amounts.length % 2 !== 0 || !amounts.every(isAmount)) {
  console.error('usage: node apply.mjs URL INCOME DEBT [INCOME DEBT]...   (whole numbers below 2^32)');
  process.exit(2);
}

const LIMIT = 1n << 27n;

async function post(path, ...parts) {
  const response = await fetch(new URL(path, service), { method: 'POST', body: new Blob(parts) });
  if (!response.ok) throw new Error(`${response.status}: ${await response.text()}`);
  return response;
}

const key = tfhe.TfheClientKey.generate(tfhe.TfheConfigBuilder.default().build());
const serverKey = tfhe.TfheCompressedServerKey.new(key).safe_serialize(LIMIT);
const token = await (await post('/keys', serverKey)).text();

const encrypt = (amount) => tfhe.CompressedFheUint32.encrypt_with_client_key(amount, key).safe_serialize(LIMIT);

for (let i = 0; i < amounts.length; i += 2) {
  const [income, debt] = amounts.slice(i, i + 2).map(Number);
  const answer = await post(`/decisions/${token}`, encrypt(income), encrypt(debt));
  const approved = tfhe.FheBool.safe_deserialize(new Uint8Array(await answer.arrayBuffer()), LIMIT).decrypt(key);
  console.log(`income ${income}, debt ${debt}: ${approved ? 'approved' : 'declined'}`);
}
