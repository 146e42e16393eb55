package dev.gyre.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.tfhers.Forgery;
import dev.gyre.tfhers.TfheRs;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class TfheRsFilesTest extends CommandTest {
    private Outcome inspect(byte[] content) throws IOException {
        return gyre("inspect", Files.write(folder.resolve("file"), content));
    }

    @Test
    void saysWhatEachFileIs() throws IOException {
        assertThat(inspect(Forgery.of().value("FheInt", 4)).result())
                .contains("file is a TFHE-rs FheInt.", "values      1 of type i8");
        assertThat(inspect(Forgery.of().compressedUint(16)).result()).contains("CompressedFheUint", "1 of type u32");
        assertThat(inspect(Forgery.of().list(true)).result())
                .contains("1 of type bool, 1 of type u8, 1 of type i4", "packed      yes", "public key  default");
        assertThat(inspect(Forgery.of().with("casts", 1).publicKey(false)).result())
                .contains("CompactPublicKey", "public key  dedicated");
        assertThat(inspect(Forgery.of().clientKey()).result()).contains("ClientKey", "never give it to a server");
        assertThat(inspect(Forgery.of().withAll("dedicated").serverKey()).result())
                .contains("CompressedServerKey", "parameters  default", "public key  dedicated", "cannot decrypt");
    }

    @Test
    void anImportedKeyKeepsItsIdInGyresFormat() throws IOException {
        String id = inspect(Forgery.of().clientKey()).result().lines().toList().get(2);
        Path saved = folder.resolve("client.key");
        TfheRs.readClientKey(folder.resolve("file")).save(saved);
        assertThat(id).startsWith("key id      tfhe-rs:");
        assertThat(gyre("inspect", saved).result()).contains("is a client key", id, "TFHE-rs's AES-128");
    }

    @Test
    void aResultFromAnotherOwnersServerKeyIsNotDecrypted() throws IOException {
        Path client = folder.resolve("client.key");
        Path server = folder.resolve("server.key");
        TfheRs.readClientKey(new ByteArrayInputStream(Forgery.of().clientKey())).save(client);
        TfheRs.readServerKey(new ByteArrayInputStream(Forgery.of().serverKey())).save(server);
        Path table = folder.resolve("t.gyre");
        Path result = folder.resolve("result.gyre");
        gyre("encrypt", file("t.csv", "n\n1\n2\n"), "--key", client, "--out", table)
                .result();
        assertThat(gyre("decrypt", table, "--key", client).result()).containsSubsequence("n", "1", "2");
        gyre("query", table, "SELECT SUM(n) FROM t", "--key", server, "--out", result)
                .result();
        assertThat(gyre("decrypt", result, "--key", client).failure()).contains("same owner");
    }

    @Test
    void failsOnWhatAnImportWouldRefuse() throws IOException {
        assertThat(inspect(Forgery.of().with("noise", 5).value("FheBool", 1)).failure())
                .contains("noise level 5");
        assertThat(inspect(Forgery.of().empty("ProvenCompactCiphertextList")).failure())
                .contains("zero-knowledge");
        assertThat(inspect(Forgery.of().empty("CompactPkeCrs")).failure()).contains("is a TFHE-rs CompactPkeCrs");
    }
}
