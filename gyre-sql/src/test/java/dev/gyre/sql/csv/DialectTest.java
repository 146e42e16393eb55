package dev.gyre.sql.csv;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.sql.CsvOptions.Escape;
import dev.gyre.sql.CsvOptions.Ragged;
import dev.gyre.sql.table.Limits;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class DialectTest extends CsvTest {
    private static final String CLEAN = """
            age,city,amount,opened,late
            44,Málaga,1234.50,2023-01-15,true
            31,Oslo,-7.25,2022-11-03,false
            58,Lyon,,2021-07-28,true
            """;

    static Stream<String> savedForms() {
        return Stream.of(
                CLEAN.replace(',', ';'),
                CLEAN.replace(',', '\t'),
                CLEAN.replace(',', '|'),
                CLEAN.replace(',', '|').replace("\n", "|\n"),
                "sep=:\r\n" + CLEAN.replace(',', ':'),
                "\"sep=;\"\n" + CLEAN.replace(',', ';'),
                CLEAN.replace("\n", "\r\n"),
                CLEAN.replace('\n', '\r'),
                CLEAN.replaceFirst("\n", "\r\n").strip(),
                CLEAN.replace(",", " , ").replace("\n", "\u00a0\n"),
                CLEAN.replaceAll("[^,\n]+", "\"$0\""),
                CLEAN.replaceAll("[^,\n]+", " \"$0\" "),
                CLEAN.replaceAll("[^,\n]+", "\"$0\"").replace(',', '\t'),
                CLEAN.replace("\n", ",\n"),
                CLEAN.replace("e\n", "e,\n").replace("late,", "late"),
                CLEAN.replace("late", "late,"),
                "\n\n" + CLEAN.replace("false\n", "false\n\n  \n,,,,\n") + ",,,,\n\n",
                "Loans\n" + CLEAN,
                "Loans of 2023,,,,\r\n,,,,\r\n" + CLEAN,
                "Loans, by age, city\n\n" + CLEAN.replace(',', ';'),
                "Loans, by age, city\n\n" + CLEAN,
                "Exported:,2024-01-01\n# by hand\n" + CLEAN,
                "Person,,Loan,,\n" + CLEAN,
                CLEAN.replace("á", "a\u0301"),
                CLEAN.replace(',', ';').replace('.', ','),
                CLEAN.replace(',', ';').replace('.', ',').replace("1234", "1.234"),
                CLEAN.replace(',', ';').replace('.', ',').replace("1234", "1\u202f234"),
                CLEAN.replace("1234.50", "\"1,234.50\""),
                CLEAN.replace("1234.50", "\"$1,234.50\"").replace("-7.25", "($7.25)"),
                CLEAN.replace("1234.50", "1'234.5").replace("-7.25", "7.25-"),
                CLEAN.replace("1234.50", "1.2345E+03").replace("-7.25", "\u22127.25"),
                CLEAN.replace(",,", ",NA,"),
                CLEAN.replace(",,", ",#N/A,"),
                CLEAN.replace("true", "Yes").replace("false", "NO"),
                dates("$3/$2/$1"),
                dates("$2/$3/$1"),
                dates("$3.$2.$1"),
                dates("$1/$2/$3"),
                dates("$1-$2-$3 00:00:00"),
                CLEAN.replace("2023-01-15", "15-Jan-23")
                        .replace("2022-11-03", "\"November 3, 2022\"")
                        .replace("2021-07-28", "28 jul 2021"));
    }

    private static String dates(String form) {
        return CLEAN.replaceAll("(\\d{4})-(\\d\\d)-(\\d\\d)", form);
    }

    @ParameterizedTest
    @MethodSource("savedForms")
    void givesTheCleanTable(String saved) throws IOException {
        assertThat(clean(saved)).isEqualTo(CLEAN);
        assertThat(types(saved)).isEqualTo(types(CLEAN));
    }

    @ParameterizedTest
    @CsvSource({
        "UTF-8,true",
        "UTF-16LE,true",
        "UTF-16BE,true",
        "UTF-32LE,true",
        "UTF-16LE,false",
        "UTF-16BE,false",
        "cp1250,false"
    })
    void readsTheEncodingThatIsMarkedOrNamed(Charset charset, boolean marked) throws IOException {
        byte[] bytes = ((marked ? "\ufeff" : "") + CLEAN).getBytes(charset);
        if (!marked) {
            assertRefused(bytes).hasMessageContaining("--encoding");
            options.encoding(charset);
        }
        assertThat(write(read(bytes), CsvOutput.RAW)).isEqualTo(CLEAN);
    }

    @Test
    void namesTheLineOfAStrayByte() {
        assertRefused(("a\r\n" + "x\r\n".repeat(50_000) + "Łódź\n").getBytes(Charset.forName("cp1250")))
                .hasMessageContainingAll("line 50002", "--encoding");
    }

    @Test
    void readsBackslashEscapesIfTold() throws IOException {
        String text = "n,size\n1,\"3\\\" wide, c:\\\\\"\n";
        assertRefused(text).hasMessageContaining("--escape backslash");
        options.escape(Escape.BACKSLASH);
        assertThat(clean(text)).endsWith("1,\"3\"\" wide, c:\\\"\n");
    }

    @Test
    void judgesOnlyTheNamesThatAreTaken() throws IOException {
        options.columns(List.of("b"));
        assertThat(clean("a".repeat(300) + ",b\n1,2\n")).isEqualTo("b\n2\n");
    }

    @Test
    void keepsQuotedSeparatorsNewlinesAndSpaces() throws IOException {
        String text = "a,b\n\"x,\r\ny\",\" z \"\n\"say \"\"hi\"\"\",\"p;q\"\n";
        assertThat(clean(text)).isEqualTo(text);
    }

    @Test
    void readsOneColumn() throws IOException {
        assertThat(clean("amount\n1,5\n2,25\n")).isEqualTo("amount\n1.50\n2.25\n");
        assertThat(read("name\nAda\nBo\nx;y\n").rows()).isEqualTo(3);
        assertThat(clean("n\n1\n\"\"\n\n2\n")).isEqualTo("n\n1\n\"\"\n2\n");
    }

    @Test
    void namesEveryColumn() throws IOException {
        assertThat(read(",a\n0,5\n1,6\n").columns()).containsExactly("column_1", "a");
        assertThat(read("a,A,a\n1,2,3\n").columns()).containsExactly("a", "A_2", "a_3");
        assertThat(read("Sales\nregion,2023,2024\nNorth,1,2\n").columns()).containsExactly("region", "2023", "2024");
        assertThat(read("a,b\n").rows()).isZero();
    }

    @Test
    void asksAboutAFileWithoutAHeader() throws IOException {
        assertRefused("1,2\n3,4\n").hasMessageContainingAll("line 1", "--header-line 0");
        options.headerLine(0);
        assertThat(clean("1,2\n3,4\n")).isEqualTo("column_1,column_2\n1,2\n3,4\n");
    }

    @Test
    void notesAColumnWithoutValues() throws IOException {
        clean("a,remark\n1,\n2,\n");
        assertThat(notes).singleElement().asString().contains("remark", "no values");
    }

    @Test
    void takesTheHeaderFromAGivenLine() throws IOException {
        options.headerLine(3);
        assertThat(clean("\"unclosed\r\nx,y\r\na,b\r\n1,2\r\n")).isEqualTo("a,b\n1,2\n");
    }

    @Test
    void refusesRaggedRowsUnlessTold() throws IOException {
        String text = "a,b,c\n1,\"x\ny\",3\n4,z\n5,w,6\n";
        assertRefused(text).hasMessageContainingAll("line 4", "column 3", "--ragged fill");
        assertRefused("a,b\n1,2\n3,4,5\n").hasMessageContainingAll("line 3", "column 3", "--ragged skip");
        assertRefused("a,b\n1,2,3,4\n5,6,7,8\n").hasMessageContainingAll("line 2", "--ragged");
        assertRefused("a,b,c\n1,x,2\n3,Paris, TX,\n").hasMessageContaining("line 3");
        options.ragged(Ragged.FILL);
        assertThat(clean(text)).contains("4,z,\n");
        assertRefused("a,b\n1,2\n3,4,5\n").hasMessageContaining("line 3");
        options.ragged(Ragged.SKIP);
        assertThat(read(text).rows()).isEqualTo(2);
        assertThat(notes).anyMatch(note -> note.contains("left out: 1"));
    }

    @Test
    void refusesAQuoteThatNeverCloses() {
        assertRefused("a,b\n1,x\n2,\"y\n3,z\n").hasMessageContainingAll("line 3", "column 2", "never closes");
    }

    @Test
    void asksAboutTotalsAndUnits() throws IOException {
        String totals = "name,n\nx,1\ny,2\nTotal,3\n";
        assertRefused(totals).hasMessageContainingAll("--skip-line 4", "--keep-totals");
        assertRefused("a,b\nkg,m\n1,2\n3,4\n").hasMessageContaining("--skip-line 2");
        options.keepTotals();
        assertThat(read(totals).rows()).isEqualTo(3);
        options.skipLine(4);
        assertThat(read(totals).rows()).isEqualTo(2);
    }

    @Test
    void refusesWhatIsNotATable() {
        assertRefused("").hasMessageContaining("is empty");
        assertRefused("PK\3\4....").hasMessageContaining("workbook");
        assertRefused("[\n  {\"a\": 1}\n]").hasMessageContaining("JSON");
        assertRefused("<html><table>").hasMessageContaining("HTML");
        assertRefused("PAR1\25\4").hasMessageContaining("Parquet");
        assertRefused("SQLite format 3\0\20").hasMessageContaining("--encoding");
    }

    @Test
    void takesASpaceForASeparatorIfTold() throws IOException {
        options.separator(' ');
        assertThat(clean("a b\n1 \"x y\"\n")).isEqualTo("a,b\n1,x y\n");
    }

    @Test
    void refusesWhatPassesALimit() {
        assertRefused("a\n" + "x".repeat(Limits.CELL_LENGTH + 1)).hasMessageContainingAll("line 2", "32768");
        assertRefused("a\n\"" + "x".repeat(20 * Limits.CELL_LENGTH)).hasMessageContainingAll("line 2", "32768");
        assertRefused("a,".repeat(5_000) + "\n").hasMessageContaining("1024 columns");
        assertRefused("a\nx" + "\u0301\u0323".repeat(16_000)).hasMessageContainingAll("line 2", "combining marks");
        assertRefused("a".repeat(300) + "\n1\n").hasMessageContaining("256");
    }
}
