package dev.gyre.spark.internal;

import static java.util.stream.Collectors.joining;

import dev.gyre.ClientKey;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.Tables;
import dev.gyre.sql.query.Workbench;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** A small table in parts, each of which has other cities. */
final class Shops {
    private Shops() {}

    /** Adds parts of 12 rows each. */
    static Workbench fill(Workbench bench, int parts) throws IOException {
        for (int part = 0; part < parts; part++) {
            int first = 2 * part;
            bench.add(
                    IntStream.range(first, first + 12)
                            .mapToObj(i -> i % 3 + "," + (i * 37 % 200 - 100) + ",c" + (first + i % 4))
                            .collect(joining("\n", "shop,x,city\n", "\n")),
                    CsvOptions.builder().narrow().clear("shop").build());
        }
        return bench;
    }

    static List<String> names(Workbench bench) {
        return bench.files().stream().map(Path::toString).toList();
    }

    static String answer(Path result, ClientKey key) throws IOException {
        return Workbench.text(Tables.decrypt(result, key).toList());
    }
}
