package dev.gyre.sql.csv;

import static org.assertj.core.api.Assertions.assertThat;

import de.siegmar.fastcsv.reader.CsvReader;
import dev.gyre.sql.Cell;
import dev.gyre.sql.Rows;
import dev.gyre.sql.table.Dictionary;
import dev.gyre.sql.table.HeldRows;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CsvOutputTest extends CsvTest {
    private static Rows column(String name, Cell... cells) {
        return new HeldRows(List.of(name), Stream.of(cells).map(List::of).toList());
    }

    @Test
    void keepsFormulasAsTextButNumbersAsNumbers() throws IOException {
        Rows rows = column(
                "=a",
                new Cell.Text("=1+1"),
                new Cell.Text("@x"),
                new Cell.Text(" -2"),
                new Cell.Int(-2),
                new Cell.Decimal(new BigDecimal("1E-8")));
        assertThat(write(rows, CsvOutput.SAFE)).isEqualTo("'=a\n'=1+1\n'@x\n' -2\n-2\n0.00000001\n");
        assertThat(write(rows, CsvOutput.RAW)).isEqualTo("=a\n=1+1\n@x\n\" -2\"\n-2\n0.00000001\n");
    }

    @Test
    void spellsOutControlCharacters() throws IOException {
        Rows rows = column("a\u009b", new Cell.Text("x\033[2J\ry\0"));
        assertThat(write(rows, CsvOutput.SAFE))
                .isEqualTo(write(rows, CsvOutput.RAW_FOR_TERMINAL))
                .isEqualTo("a\\x9b\nx\\x1b[2J\\x0dy\\x00\n");
    }

    @Test
    void writesALoneNullAsAnEmptyQuotedCell() throws IOException {
        assertThat(write(column("a", Cell.NULL), CsvOutput.SAFE)).isEqualTo("a\n\"\"\n");
        assertThat(read("a\n\"\"\n").toList()).containsExactly(List.of(Cell.NULL));
    }

    @Test
    void aRowOfNullsIsReadBackFromEveryForm() throws IOException {
        Rows rows = new HeldRows(List.of("a", "b"), List.of(List.of(Cell.NULL, Cell.NULL)));
        for (CsvOutput form : CsvOutput.values()) {
            assertThat(read(write(rows, form)).toList()).isEqualTo(rows.toList());
        }
    }

    @Test
    void aFileRunsNothingAndReadsBackExactly() throws IOException {
        Random random = new Random(1);
        // Cells of nothing but separators and line ends can look like rows.
        IntStream.range(2, 80).forEach(options::keepLine);
        for (int round = 0; round < 200; round++) {
            List<String> names = List.of("a", "b", "c").subList(0, 1 + round % 3);
            List<List<Cell>> rows = Stream.generate(
                            () -> names.stream().map(_ -> awkward(random)).toList())
                    .limit(6)
                    .toList();
            String text = write(new HeldRows(names, rows), CsvOutput.FILE);
            assertThat(CsvReader.builder().ofCsvRecord(text).stream().flatMap(row -> row.getFields().stream()))
                    .noneMatch(cell -> cell.matches("(?s)[\t\r\n].*|\\s*[-=+@].*"));
            assertThat(read(text).toList()).as(text).isEqualTo(rows);
        }
    }

    @Test
    void guardedTextComesBackAsItWas() throws IOException {
        String text = "=phone,test\n+4712345678,+ve\n+4798765432,-ve\n\"\",\n";
        CsvTable table = read(text);
        List<List<Cell>> rows = table.toList();
        String saved = write(table, CsvOutput.FILE);
        assertThat(saved).startsWith("'=phone,test\n'+4712345678,'+ve\n");
        assertThat(read(saved).toList()).hasSize(3).isEqualTo(rows);
        assertThat(clean(saved)).isEqualTo(text);
    }

    private static Cell awkward(Random random) {
        List<String> pieces =
                List.of(",", ";", "\t", "|", "\"", "\n", "\r", " ", "=", "+", "'", "\033", "é", "😀", "x", "#");
        StringBuilder text = new StringBuilder();
        random.ints(random.nextInt(5), 0, pieces.size()).forEach(i -> text.append(pieces.get(i)));
        return text.isEmpty() ? Cell.NULL : new Cell.Text(Dictionary.normalize(text.toString()));
    }
}
