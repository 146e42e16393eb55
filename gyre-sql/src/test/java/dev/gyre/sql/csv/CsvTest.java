package dev.gyre.sql.csv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.gyre.GyreException;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.Rows;
import dev.gyre.sql.table.Column;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.io.TempDir;

/** Reads text as a CSV file, under options that a test may change first. */
abstract class CsvTest {
    @TempDir
    Path folder;

    final List<String> notes = new ArrayList<>();
    final CsvOptions.Builder options = CsvOptions.builder().narrow().notes(notes::add);

    CsvTable read(byte[] bytes) throws IOException {
        return CsvFixture.open(Files.write(folder.resolve("data.csv"), bytes), options.build());
    }

    CsvTable read(String text) throws IOException {
        return read(text.getBytes(UTF_8));
    }

    /** The table in Gyre's own spelling. */
    String clean(String text) throws IOException {
        return write(read(text), CsvOutput.RAW);
    }

    List<String> types(String text) throws IOException {
        return read(text).schema().columns().stream().map(Column::declaration).toList();
    }

    AbstractThrowableAssert<?, ?> assertRefused(String text) {
        return assertRefused(text.getBytes(UTF_8));
    }

    /** Asserts on the reason, followed by each remedy as {@code --setting value}. */
    AbstractThrowableAssert<?, ?> assertRefused(byte[] bytes) {
        GyreException refusal = assertThrows(GyreException.class, () -> read(bytes));
        assertThat(refusal.reason()).doesNotContain(" --");
        return assertThat(
                new Throwable(refusal.message(remedy -> "--" + remedy.setting().label() + " " + remedy.value())));
    }

    static String write(Rows rows, CsvOutput style) throws IOException {
        StringWriter out = new StringWriter();
        style.write(rows, out);
        return out.toString();
    }
}
