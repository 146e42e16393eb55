package dev.gyre.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.DealtKeys;
import dev.gyre.Engine;
import dev.gyre.Progress;
import dev.gyre.TestKeys;
import dev.gyre.spi.Shares;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The example of docs/pooled-data.md, from Java. */
class HospitalsTest {
    private static final String AGREED = "SELECT illness, COUNT(*) AS patients, ROUND(AVG(days), 1) AS mean_days"
            + " FROM t GROUP BY illness HAVING COUNT(*) >= 3";

    @TempDir
    Path folder;

    @Test
    void simulated() throws IOException {
        pool(Shares.deal(2, 3, TestKeys.simulated()));
    }

    @Tag("gpu")
    @Test
    void underRealKeys() throws IOException {
        pool(DealtKeys.generate(2, 3));
    }

    private void pool(DealtKeys keys) throws IOException {
        Path schema = Files.writeString(
                folder.resolve("stays.schema"), "illness = enum('flu', 'measles') not null\ndays = uint4 not null\n");
        List<Path> csvs = List.of(
                Files.writeString(folder.resolve("north.csv"), "illness,days\nflu,3\nmeasles,9\n"),
                Files.writeString(folder.resolve("south.csv"), "illness,days\nflu,2\n"),
                Files.writeString(folder.resolve("west.csv"), "illness,days\nflu,6\n"));
        List<Path> tables = Stream.of("north.gyre", "south.gyre", "west.gyre")
                .map(folder::resolve)
                .toList();
        Path result = folder.resolve("stays.gyre");

        CsvOptions agreed = CsvOptions.builder().schema(schema).build();
        for (int i = 0; i < 3; i++) { // each hospital
            Tables.encrypt(csvs.get(i), keys.publicKey(), tables.get(i), agreed, Progress.NONE);
        }

        try (Engine engine = Engine.open(keys.serverKey())) { // the server
            Tables.query(tables, AGREED, engine, result, QueryOptions.defaults(), Progress.NONE);
        }

        List<Path> parts = List.of(folder.resolve("part-1.gyre"), folder.resolve("part-2.gyre"));
        for (int i = 0; i < 2; i++) { // any two hospitals
            Parts.make(result, keys.shares().get(i), parts.get(i), statement -> {
                if (!statement.sql().equals(AGREED)) throw new IllegalStateException("we did not agree to this");
            });
        }
        Rows answer = Parts.decrypt(result, parts);

        StringWriter csv = new StringWriter();
        Tables.writeCsv(answer, csv);
        assertThat(csv.toString()).isEqualTo("illness,patients,mean_days\nflu,3,3.7\n");
    }
}
