package dev.gyre.sql.csv;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.sql.CsvOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SizingTest {
    @TempDir
    Path folder;

    private CsvTable read(String text) throws IOException {
        return CsvFixture.open(Files.writeString(folder.resolve("data.csv"), text), CsvOptions.DEFAULTS);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0 1                   | int8 null
            -128 127 NA           | int8 null
            128                   | int16 null
            32768                 | int32 null
            -2147483649           | int64 null
            9223372036854775808   | int128 null
            1.5 2.25              | decimal(int16,2) null
            yes no                | boolean null
            1970-01-02            | date(int16) null
            1900-01-01 2050-01-01 | date(int16) null
            9999-12-31            | date(int24) null
            """)
    void aTypeSaysWhatDdlWould(String cells, String type) throws IOException {
        assertThat(read("a\n" + cells.replace(' ', '\n')).schema().column(0).declaration())
                .isEqualTo(type);
    }

    @ParameterizedTest
    @CsvSource({"1,16", "16,16", "17,256", "257,4096", "4097,65536"})
    void aDictionaryHasOneOfFourSizes(int words, int size) throws IOException {
        CsvTable table = read(IntStream.range(0, words).mapToObj(i -> "w" + i).collect(joining("\n", "a\n", "\n")));
        assertThat(table.schema().column(0).declaration()).isEqualTo("text(" + size + ") null");
        assertThat(table.dictionary(0).size()).isEqualTo(size);
    }
}
