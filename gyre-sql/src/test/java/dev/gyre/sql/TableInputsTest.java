package dev.gyre.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.EncInt;
import dev.gyre.EncryptionKey;
import dev.gyre.Engine;
import dev.gyre.IntType;
import dev.gyre.Program;
import dev.gyre.Progress;
import dev.gyre.TestKeys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableInputsTest {
    private final ClientKey client = TestKeys.simulated();

    @TempDir
    Path folder;

    private Path encrypt(String name, String csv, String schema, EncryptionKey key) throws IOException {
        CsvOptions options = CsvOptions.builder()
                .schema(Files.writeString(folder.resolve("schema"), schema))
                .build();
        Tables.encrypt(
                Files.writeString(folder.resolve("rows.csv"), csv), key, folder.resolve(name), options, Progress.NONE);
        return folder.resolve(name);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aProgramRunsOnSeveralFiles(boolean underPublicKey) throws IOException {
        EncryptionKey key = underPublicKey ? client.publicKey() : client;
        List<Path> files = List.of(
                encrypt("a", "score\n-4\n\"\"\n", "score = int16 null\n", key),
                encrypt("b", "score\n-7\n-1\n", "score = int16 null\n", key));
        Program best = Program.trace(p -> {
            EncInt score = p.input("score", IntType.INT16);
            p.output(
                    "best",
                    p.boolInput("score.present").select(score, Short.MIN_VALUE).top(2));
        });
        try (Engine engine = Engine.open(client.serverKey())) {
            Map<String, Ciphertext> out = engine.run(best, Tables.inputs(files, "score", "score.present"));
            assertThat(client.decryptLongs(out.get("best"))).containsExactly(-1, -4);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " clear"})
    void eachTypeIsItsInteger(String clear) throws IOException {
        Path table = encrypt("t", """
                price,day,size,paid,at
                -1.50,1970-01-03,small,true,1970-01-01 00:01:00
                ,1969-12-31,large,false,1970-01-01 00:00:00
                """, """
                price = decimal(6,2) null@
                day = date not null@
                size = enum('small', 'large') not null@
                paid = bool not null@
                at = timestamp(0) not null@
                """.replace("@", clear), client);
        Map<String, Ciphertext> in =
                Tables.inputs(List.of(table), "PRICE", "price.present", "day", "day.present", "size", "paid", "at");
        assertThat(client.decryptLongs(in.get("PRICE"))).containsExactly(-150, 0);
        assertThat(client.decryptBooleans(in.get("price.present"))).containsExactly(true, false);
        assertThat(client.decryptLongs(in.get("day"))).containsExactly(2, -1);
        assertThat(client.decryptBooleans(in.get("day.present"))).containsExactly(true, true);
        assertThat(client.decryptLongs(in.get("size"))).containsExactly(0, 1);
        assertThat(client.decryptBooleans(in.get("paid"))).containsExactly(true, false);
        assertThat(client.decryptLongs(in.get("at"))).containsExactly(60, 0);
    }

    @Test
    void textIsItsCodeWhereOneDictionaryHoldsIt() throws IOException {
        String schema = "city = text(4) not null\nnote = text not null clear\n";
        Path a = encrypt("a", "city,note\nOslo,x\nLyon,y\nOslo,z\n", schema, client);
        Path b = encrypt("b", "city,note\nRome,x\n", schema, client);
        assertThat(client.decryptLongs(Tables.inputs(List.of(a), "city").get("city")))
                .containsExactly(1, 0, 1);
        assertThatThrownBy(() -> Tables.inputs(List.of(a, b), "city")).hasMessageContaining("other codes in each file");
        assertThatThrownBy(() -> Tables.inputs(List.of(a), "note")).hasMessageContaining("no integer stands for");
        assertThatThrownBy(() -> Tables.inputs(List.of(a), "town.present")).hasMessageContaining("no column 'town'");
    }
}
