package dev.gyre.sql.table;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.IntType;
import dev.gyre.internal.Access;
import dev.gyre.internal.io.KeyId;
import java.math.BigInteger;
import java.util.List;

/** What writing a table needs of a key. */
public interface Encrypter {
    KeyId keyId();

    Ciphertext encrypt(IntType type, List<BigInteger> values);

    SealedDictionary seal(Dictionary dictionary);

    static Encrypter of(ClientKey key) {
        return new Encrypter() {
            @Override
            public KeyId keyId() {
                return Access.keyId(key);
            }

            @Override
            public Ciphertext encrypt(IntType type, List<BigInteger> values) {
                return key.encrypt(type, values);
            }

            @Override
            public SealedDictionary seal(Dictionary dictionary) {
                return SealedDictionary.seal(dictionary, key);
            }
        };
    }
}
