package dev.gyre.tfhers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.IntType;
import dev.gyre.ServerKey;
import dev.gyre.TestKeys;
import dev.gyre.container.IoFunction;
import dev.gyre.tfhe.Parameters;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Files from strangers. These tests need no client. */
class RefusalTest {
    private static ServerKey key;

    @TempDir
    Path folder;

    @BeforeAll
    static void readKey() throws IOException {
        key = TfheRs.readServerKey(stream(Forgery.of().serverKey()));
    }

    /** A sound file of each kind, and its reader. */
    enum Kind {
        BOOL,
        UINT,
        COMPRESSED,
        LIST,
        PUBLIC_KEY,
        CLIENT_KEY,
        SERVER_KEY;

        byte[] forge(Forgery forgery) {
            return switch (this) {
                case BOOL -> forgery.value("FheBool", 1);
                case UINT -> forgery.value("FheUint", 4);
                case COMPRESSED -> forgery.compressedUint(4);
                case LIST -> forgery.list(true);
                case PUBLIC_KEY -> forgery.publicKey(true);
                case CLIENT_KEY -> forgery.clientKey();
                case SERVER_KEY -> forgery.serverKey();
            };
        }

        Object read(InputStream in) throws IOException {
            return switch (this) {
                case BOOL -> TfheRs.readCiphertext(in, IntType.BOOLEAN, key);
                case UINT, COMPRESSED -> TfheRs.readCiphertext(in, IntType.UINT8, key);
                case LIST -> TfheRs.readList(in, key);
                case PUBLIC_KEY -> TfheRs.readPublicKey(in, key);
                case CLIENT_KEY -> TfheRs.readClientKey(in);
                case SERVER_KEY -> TfheRs.readServerKey(in);
            };
        }
    }

    private static InputStream stream(byte[] bytes) {
        return new ByteArrayInputStream(bytes);
    }

    private static void assertRefused(ThrowingCallable read, String... message) {
        assertThatThrownBy(read).isInstanceOf(GyreException.class).hasMessageContainingAll(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            UINT       | degree        | 4     | a block of degree 4 and noise level 1, but a fresh u8 has 3 and 1
            UINT       | degree        | 2     | degree 2
            UINT       | noise         | 2     | noise level 2
            UINT       | noise         | 0     | noise level 0
            BOOL       | degree        | 3     | a fresh bool has 1 and 1
            COMPRESSED | degree        | 15    | degree 15
            COMPRESSED | noise         | -1    | noise level 18446744073709551615
            LIST       | degree        | 7     | a fresh list has 3, or 15 if packed
            UINT       | blocks        | 0     | an integer of 0 blocks
            UINT       | blocks        | 129   | Gyre's have 1 to 128 (256 bits)
            COMPRESSED | blocks        | -1    | 18446744073709551615 blocks
            UINT       | blocks        | 128   | the length of a block is 0
            UINT       | block         | 919   | unknown parameters: the length of a block is 919, not 2049
            UINT       | message       | 16    | unknown parameters: the message modulus is 16, not 4
            UINT       | carry         | 1     | the carry modulus is 1
            UINT       | bits          | 32    | the ciphertext modulus is not 2^64
            UINT       | modulus       | 65537 | the ciphertext modulus is not 2^64
            UINT       | order         | 1     | the order of keyswitch and bootstrap is 1
            UINT       | pattern       | 1     | form 1 of the atomic pattern
            UINT       | version       | 3     | unknown version 3 of the value (known: 1, 2)
            UINT       | block version | 2     | unknown version 2 of a block
            UINT       | untagged      | 1     | without version tags
            UINT       | tag length    | -1    | the length of the tag as 18446744073709551615
            COMPRESSED | form          | 1     | form 1 of the compressed value
            COMPRESSED | size          | -1    | the size of a block is 18446744073709551615
            COMPRESSED | first byte    | 16    | first byte as 16, and the limit is 15
            COMPRESSED | xof           | 0     | a seed is empty
            COMPRESSED | xof           | 1025  | the limit is 1024
            LIST       | list          | -8    | the count of words in the list as 18446744073709551608
            LIST       | list          | 2097152 | cut short in the list's masks
            LIST       | list          | 1030  | 1030 words are not a list of dimension 2048
            LIST       | list          | 4097  | 4097 words are not a list of dimension 2048
            LIST       | size          | 1025  | the size of a ciphertext is 1025
            LIST       | count         | 5     | it declares 5 ciphertexts, and holds 4
            LIST       | blocks        | 6     | values of 9 blocks do not go with 4 ciphertexts
            LIST       | blocks        | 1024  | an integer of 1024 blocks
            LIST       | values        | 65537 | the limit is 65536
            LIST       | kind          | 3     | holds text (FheAsciiString)
            LIST       | casts         | 1     | dedicated public key, but the server key has no casting key
            PUBLIC_KEY | casts         | 1     | dedicated public key, but the server key has no casting key
            PUBLIC_KEY | key           | 1024  | the length of the public key is 1024
            PUBLIC_KEY | bound         | 0     | the bound of the public key's noise is 0, not 17
            CLIENT_KEY | version       | 9     | unknown version 9 of the set of secrets (known: 3, 4, 5, 6, 8)
            CLIENT_KEY | large         | -1    | the length of the large secret
            CLIENT_KEY | small         | 866   | unknown parameters: the small secret has 866 words
            CLIENT_KEY | bit           | 2     | something other than bits
            CLIENT_KEY | n             | 920   | the LWE dimension is 920
            CLIENT_KEY | uniform       | 0     | the LWE noise is Gaussian
            CLIENT_KEY | bound         | 1     | the bound of the LWE noise is 1, not 45
            CLIENT_KEY | switch        | 3     | the modulus switch is of kind 3
            CLIENT_KEY | unknown       | 1     | an optional part of the client key
            CLIENT_KEY | dedicated     | 2     | the flag for the dedicated secret is 2
            SERVER_KEY | version       | 8     | unknown version 8 of the set of keys
            SERVER_KEY | keyswitch     | -1    | the keyswitch key has 18446744073709551615 words
            SERVER_KEY | base          | 3     | the log of the base of the keyswitch key is 3, not 4
            SERVER_KEY | size          | 867   | the row size of the keyswitch key is 867, not 919
            SERVER_KEY | bootstrap     | 4611686018427387904 | the length of the bootstrap key
            SERVER_KEY | N             | 1024  | the polynomial size is 1024
            SERVER_KEY | unknown       | 1     | an optional part of the server key
            """)
    void namesTheFieldThatIsWrong(Kind kind, String field, long value, String message) {
        byte[] file = kind.forge(Forgery.of().with(field, value));
        assertRefused(() -> kind.read(stream(file)), "the stream", message);
    }

    @ParameterizedTest
    @CsvSource({
        "UINT, version, 3, NEWER_FORMAT",
        "UINT, message, 16, NOT_SUPPORTED",
        "LIST, count, 5, DAMAGED_FILE",
        "LIST, values, 65537, LIMIT_EXCEEDED",
        "LIST, casts, 1, MISSING_KEY"
    })
    void givesEachKindOfFaultItsCode(Kind kind, String field, long value, ErrorCode code) {
        byte[] file = kind.forge(Forgery.of().with(field, value));
        assertThatThrownBy(() -> kind.read(stream(file)))
                .isInstanceOfSatisfying(
                        GyreException.class, e -> assertThat(e.code()).isEqualTo(code));
    }

    @Test
    void refusesACastingKeyOfAnotherKind() {
        assertRefused(
                () -> Kind.SERVER_KEY.read(stream(
                        Forgery.of().withAll("dedicated").with("target", 0).serverKey())),
                "the casting key does not lead to the small secret");
    }

    @Test
    void readsObjectsOneAfterAnotherFromAStream() throws IOException {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        for (Kind kind : Kind.values()) {
            all.write(kind.forge(Forgery.of().with("tag", 5)));
        }
        all.write(42);
        InputStream in = stream(all.toByteArray());
        for (Kind kind : Kind.values()) {
            kind.read(in);
        }
        assertThat(in.readAllBytes()).containsExactly(42);
    }

    @Test
    void refusesAFileThatIsCutAnywhere() {
        for (Kind kind : Kind.values()) {
            byte[] file = kind.forge(Forgery.of());
            int ends = kind == Kind.SERVER_KEY ? 3 : 400;
            for (int length = 0; length < file.length; length++) {
                if (length < ends || length >= file.length - ends || length == file.length / 2) {
                    InputStream cut = new ByteArrayInputStream(file, 0, length);
                    assertRefused(() -> kind.read(cut), length < 8 ? "not a TFHE-rs file" : "cut short");
                }
            }
        }
    }

    @Test
    void aKeyThatNeverArrivesTakesLittleMemory() throws IOException {
        byte[] start = Arrays.copyOf(new Forgery(Parameters.MULTI_BIT).serverKey(), 100_000);
        Path file = Files.write(folder.resolve("server.key"), start);
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        assertRefused(() -> TfheRs.readServerKey(stream(start)), "cut short in the bootstrap key");
        assertRefused(() -> TfheRs.readServerKey(file), file.toString(), "cut short in the bootstrap key");
        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(10 << 20);
    }

    @Test
    void saysWhatAFileIsInstead() throws IOException {
        IoFunction<byte[], Object> asList = bytes -> TfheRs.readList(stream(bytes), key);
        assertRefused(
                () -> asList.apply(Forgery.of().empty("ProvenCompactCiphertextList")),
                "zero-knowledge proof",
                "build_packed");
        assertRefused(() -> asList.apply(Forgery.of().clientKey()), "is a TFHE-rs ClientKey, not a compact list");
        assertRefused(() -> asList.apply(Forgery.of().empty("\u001b[2J")), "is a TFHE-rs ?[2J,");
        assertRefused(
                () -> TfheRs.readServerKey(stream(Forgery.of().empty("ServerKey"))),
                "is a TFHE-rs ServerKey, not a compressed server key (CompressedServerKey)");
        byte[] newer = Forgery.of().list(false);
        newer[10] = '6';
        assertRefused(() -> asList.apply(newer), "unknown version '0.6' of the envelope");

        byte[] value = Forgery.of().value("FheUint", 4);
        Path file = Files.write(folder.resolve("value"), value);
        for (IntType wrong : List.of(IntType.INT8, IntType.UINT16, IntType.unsigned(7), IntType.BOOLEAN)) {
            assertRefused(
                    () -> TfheRs.readCiphertext(file, wrong, key), file + " holds a value of type u8, not " + wrong);
        }
        assertRefused(
                () -> TfheRs.readCiphertext(file, IntType.UINT8, TestKeys.toy().serverKey()), "made by Gyre");
        Files.write(file, Arrays.copyOf(value, value.length + 1));
        assertRefused(() -> TfheRs.readCiphertext(file, IntType.UINT8, key), "goes on after its end");
        Ciphertext.clear(IntType.UINT8, 1).save(file);
        assertRefused(() -> TfheRs.readCiphertext(file, IntType.UINT8, key), "is not a TFHE-rs file");
        assertRefused(() -> TfheRs.readClientKey(folder), "is a folder");
    }

    @Test
    void writesNothingThatAClientCouldNotDecrypt() throws IOException {
        Path file = Files.writeString(folder.resolve("result"), "kept");
        Ciphertext listed =
                TfheRs.readList(stream(Forgery.of().list(true)), key).getFirst();
        assertRefused(() -> TfheRs.write(Ciphertext.clear(IntType.UINT8, 1, 2), file), "has 2", "slice");
        assertRefused(() -> TfheRs.write(Ciphertext.clear(IntType.UINT8), file), "has 0");
        assertRefused(() -> TfheRs.write(Ciphertext.clear(IntType.signed(7), -1), file), "no type i7");
        assertRefused(() -> TfheRs.write(ClientKey.generate().encryptBooleans(true), file), "which Gyre made");
        assertRefused(() -> TfheRs.write(listed, file), "write an output of Engine.run");
        assertThat(file).hasContent("kept");
    }
}
