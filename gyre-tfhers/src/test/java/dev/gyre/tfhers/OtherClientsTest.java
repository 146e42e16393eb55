package dev.gyre.tfhers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.Engine;
import dev.gyre.IntType;
import dev.gyre.PublicKey;
import dev.gyre.tfhe.Parameters;
import java.io.IOException;
import java.math.BigInteger;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Older releases of the client, and keys that it makes only from a client key written elsewhere. */
@Tag("full")
@Timeout(value = 600, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class OtherClientsTest {
    @ParameterizedTest
    @ValueSource(strings = {"1.0.1", "1.1.3", "1.2.0", "1.3.3", "1.4.2", "1.5.4", "1.6.1"})
    void anOlderClient(String version) throws IOException {
        String name = "node-tfhe-" + version;
        exchange(
                new NodeOwner(name).generate().startServerKey(),
                new NodeOwner(name)
                        .generate(NodeOwner.PARAMETERS, NodeOwner.DEDICATED)
                        .startServerKey());
    }

    @Test
    void multiBitKeysAndKeysWithCompression() throws IOException {
        byte[] multiBit = new Forgery(Parameters.MULTI_BIT).withAll("dedicated").clientKey();
        byte[] compressing = Forgery.of().withAll("compression").clientKey();
        exchange(
                new NodeOwner(NodeOwner.LATEST).adopt(multiBit).startServerKey(),
                new NodeOwner(NodeOwner.LATEST).adopt(compressing).startServerKey());
    }

    private static void exchange(NodeOwner... owners) throws IOException {
        for (NodeOwner owner : owners) {
            try (Engine engine = Engine.open(owner.serverKey())) {
                Exchanges.values(owner, engine);
                Exchanges.list(owner, engine, false);
                Exchanges.list(owner, engine, true);
            }
            for (String className : List.of("TfheCompactPublicKey", "TfheCompressedCompactPublicKey")) {
                PublicKey key = TfheRs.readPublicKey(owner.key(className), owner.serverKey());
                assertThat(owner.clientKey().decryptBigIntegers(key.encrypt(IntType.UINT32, BigInteger.TEN)))
                        .containsExactly(BigInteger.TEN);
            }
            owner.dismiss();
        }
    }
}
