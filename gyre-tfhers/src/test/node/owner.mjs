// A data owner with TFHE-rs's npm client, for NodeOwner.java. The argument names the package. Each line of standard
// input is a request, as words; each line of standard output is "ok", or "failed", and the answer.
import { readFileSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const tfhe = (await import(process.argv[2])).default;
const NO_LIMIT = 1n << 31n;
let key;

const open = (className, file) => tfhe[className].safe_deserialize(readFileSync(file), NO_LIMIT);
const store = (object, file) => writeFileSync(file, object.safe_serialize(NO_LIMIT));

// Types are spelt as Gyre prints them: bool, u8, i64.
const classOf = (type) => (type === 'bool' ? 'FheBool' : type.replace('u', 'FheUint').replace(/^i/, 'FheInt'));
function clear(type, digits) {
  if (type === 'bool') return digits === '1';
  return Number(type.slice(1)) > 32 ? BigInt(digits) : Number(digits);
}

function listOf(items) {
  const builder = tfhe.CompactCiphertextList.builder(tfhe.TfheCompactPublicKey.new(key));
  for (const [type, digits] of items.map((item) => item.split('='))) {
    builder[type === 'bool' ? 'push_boolean' : `push_${type}`](clear(type, digits));
  }
  return builder;
}

const requests = {
  generate(parameters, publicKeyParameters) {
    let config = tfhe.TfheConfigBuilder.default();
    if (parameters) {
      config = config.use_custom_parameters(new tfhe.ShortintParameters(tfhe.ShortintParametersName[parameters]));
    }
    if (publicKeyParameters) {
      const name = tfhe.ShortintCompactPublicKeyEncryptionParametersName[publicKeyParameters];
      config = config.use_dedicated_compact_public_key_parameters(
        new tfhe.ShortintCompactPublicKeyEncryptionParameters(name),
      );
    }
    key = tfhe.TfheClientKey.generate(config.build());
  },
  adopt(file) {
    key = open('TfheClientKey', file);
  },
  key: (className, file) => store(className === 'TfheClientKey' ? key : tfhe[className].new(key), file),
  plain: (type, digits, file) => store(tfhe[classOf(type)].encrypt_with_client_key(clear(type, digits), key), file),
  compressed: (type, digits, file) =>
    store(tfhe[`Compressed${classOf(type)}`].encrypt_with_client_key(clear(type, digits), key), file),
  list: (method, file, ...items) => store(listOf(items)[method](), file),
  decrypt: (type, file) => BigInt(open(classOf(type), file).decrypt(key)),
  decompress: (className, from, to) => store(open(className, from).decompress(), to),
  rewrite: (className, from, to) => store(open(className, from), to),
};

for await (const line of createInterface({ input: process.stdin })) {
  const [name, ...words] = line.split('\t');
  try {
    console.log(`ok ${requests[name](...words) ?? ''}`);
  } catch (failure) {
    console.log(`failed ${String(failure).replaceAll('\n', ' ')}`);
  }
}
