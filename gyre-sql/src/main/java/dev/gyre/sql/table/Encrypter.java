package dev.gyre.sql.table;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.EncryptionKey;
import dev.gyre.GyreException;
import dev.gyre.IntType;
import dev.gyre.PublicKey;
import dev.gyre.internal.Access;
import dev.gyre.internal.io.KeyId;
import dev.gyre.sql.CsvOptions;
import java.math.BigInteger;
import java.util.List;

/** What writing a table needs of a key, and what a public key cannot give. */
public final class Encrypter {
    private final EncryptionKey key;

    private Encrypter(EncryptionKey key) {
        this.key = key;
    }

    public static Encrypter of(ClientKey key) {
        return new Encrypter(key);
    }

    /** For a file that is read with these options. Inferred types would differ from one contributor to the next. */
    public static Encrypter of(EncryptionKey key, CsvOptions options) {
        if (key instanceof PublicKey && options.schema().isEmpty()) {
            throw new GyreException(
                    "a public key needs --schema FILE, so that all contributors' tables agree on widths"
                            + " and scales: ask the key's owner for it. It has a line for each column, as in age=uint8 not null");
        }
        return new Encrypter(key);
    }

    KeyId keyId() {
        return Access.keyId(key);
    }

    Ciphertext encrypt(IntType type, List<BigInteger> values) {
        return key.encrypt(type, values);
    }

    SealedDictionary seal(Column column, Dictionary dictionary) {
        return switch (key) {
            case ClientKey owner -> SealedDictionary.seal(dictionary, owner);
            case PublicKey _ ->
                throw new GyreException("column " + column.name() + " is text, whose dictionary only the owner's"
                        + " client.key can seal. For a public key, have the schema leave the column out, give it a"
                        + " numeric code, or mark it clear, which shows it to the server");
        };
    }
}
