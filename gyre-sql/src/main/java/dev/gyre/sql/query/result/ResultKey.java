package dev.gyre.sql.query.result;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.spi.Scans;
import dev.gyre.sql.table.SealedDictionary;
import dev.gyre.tfhe.scan.Total;
import java.math.BigInteger;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What decrypts a result: a client key, or enough parties' parts, which open blocks and nothing else. */
@FunctionalInterface
interface ResultKey {
    List<BigInteger> values(Ciphertext column);

    default BigInteger total(Total total) {
        throw needsClientKey("a scan's totals");
    }

    default List<String> words(SealedDictionary dictionary) {
        throw needsClientKey("a sealed dictionary");
    }

    static ResultKey of(ClientKey key) {
        return new ResultKey() {
            private @Nullable Function<Total, BigInteger> totals;

            @Override
            public List<BigInteger> values(Ciphertext column) {
                return key.decryptBigIntegers(column);
            }

            @Override
            public BigInteger total(Total total) {
                if (totals == null) {
                    totals = Scans.decryption(key);
                }
                return totals.apply(total);
            }

            @Override
            public List<String> words(SealedDictionary dictionary) {
                return dictionary.open(key).words();
            }
        };
    }

    private static GyreException needsClientKey(String what) {
        return new GyreException(ErrorCode.DAMAGED_FILE, "the result holds " + what + ", which shares cannot decrypt");
    }
}
