package dev.gyre.sql.csv;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.sql.CsvOptions.DateOrder;
import dev.gyre.sql.CsvOptions.DecimalMark;
import dev.gyre.sql.table.Schema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InferenceTest extends CsvTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0 3                          | uint2 not null
            0 4                          | uint4 not null
            1000 1001                    | uint10 not null
            -2 1                         | int2 not null
            -128 127                     | int8 not null
            -1 128                       | int10 not null
            18446744073709551616         | uint66 not null
            1.5 2.25                     | decimal(uint8,2) not null
            .5 -1e-3                     | decimal(int10,3) not null
            7 NA                         | uint4 null
            NO NA                        | text(4) not null
            NO NO                        | text(4) not null
            yes none none yes            | text(4) not null
            yes no none                  | text(4) not null
            yes no NA                    | boolean null
            TRUE NA                      | boolean null
            02134 90210 10001            | text(4) not null
            12A 14C 7                    | text(4) not null
            1st 2nd 3rd                  | text(4) not null
            S M L 38                     | text(4) not null
            NA NA                        | text(4) not null
            Oslo NA                      | text(4) not null
            007 120                      | text(4) not null
            +4712345678 +4798765432      | text(4) not null
            F F                          | text(4) not null
            1.2.10 1.3.11                | text(4) not null
            192.168.100.200 10.0.0.1 10.0.0.2 | text(4) not null
            a b c d e                    | text(16) not null
            1998-12-01                   | date(uint14) not null
            1969-12-31 2024-02-29        | date(int16) not null
            2024-01-01T10:30:00          | timestamp(uint32,0) not null
            １２ －１．５                | decimal(int8,1) not null
            """)
    void infers(String cells, String type) throws IOException {
        assertThat(types("a,b\n" + cells.replace(" ", ",x\n") + ",x\n")).startsWith(type);
    }

    private static String column(String cells) {
        return Stream.of(cells.split(" / ")).map(cell -> "x,\"" + cell + "\"\n").collect(joining("", "k,a\n", ""));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2999 / 3e3 / 12500                      | 2999 3000 12500
            09:05 / 10:30                           | 09:05 10:30
            2023-12 / 2024-01                       | 2023-12 2024-01
            0.5 / 4.2e-3                            | 0.5000 0.0042
            ₦9,500.00 / ₦12.50                      | 9500.00 12.50
            R$ 1.234,56 / -R$ 2,00                  | 1234.56 -2.00
            12,50 zł / 9 zł                         | 12.50 9.00
            9.5% / 12.0 % / 0                       | 9.5 12.0 0.0
            0 / 0.00 / 2.5 / 2.25                   | 0.00 0.00 2.50 2.25
            03/25/55 / 03/25/20                     | 1955-03-25 2020-03-25
            Mon, 2 Sept 2024 / March 3rd, 2024      | 2024-09-02 2024-03-03
            2024年1月31日 / 1/31/2024 12:00:00 AM    | 2024-01-31 2024-01-31
            """)
    void reads(String cells, String values) throws IOException {
        assertThat(read(column(cells)).toList().stream().map(row -> row.get(1).toString()))
                .containsExactly(values.split(" "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0.5 / 4.2e-61                           | 3
            9.00 DR / 1500.00 CR                    | 2
            1010 p / : / 998                        | 2
            . / . / . / 5 / 12                      | 2
            5.1 / <4.0 / <4.0                       | 3
            1 / #DIV/0! / 3                         | 3
            1 / inf                                 | 3
            5 / -inf / Infinity                     | 3
            12.5 ± 0.3 / 9.5 ± 0.1                  | 2
            3. März 2024 / 12. Dezember 2023        | 2
            inf / 1 / 2                             | 2
            9 / about 12 / 30                       | 3
            $5 / €5                                 | 3
            9.5% / 0.12                             | 3
            5kg / 12kg                              | 2
            5 / 120 / 007                           | 4
            2023-02-28 / 2023-02-29                 | 3
            31/01/2024 / unknown / 01/02/2023       | 3
            """)
    void numbersAndDatesNeverBecomeTextUnasked(String cells, int line) throws IOException {
        assertRefused(column(cells)).hasMessageContainingAll("line " + line + ",", "--null", "--type a=text");
        options.type("a", "text");
        assertThat(read(column(cells)).rows()).isEqualTo(cells.split(" / ").length);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "9:05 / 10:30",
                "09:05 AM / 01:30 PM",
                "59:30 / 01:02:03",
                "Jan 2024 / February 2024",
                "Jan-24 / Feb-24",
                "01/2024 / 11/2023",
                "2024M9 / 2024M10",
                "Q1 2024 / Q4 2023",
                "5-Jan / 12-Feb",
                "Mon Jan 15 10:00:00 UTC 2024 / Tue Feb 13 10:00:00 UTC 2024"
            })
    void timesThatTextWouldPutOutOfOrderAreTextOnlyIfTold(String cells) throws IOException {
        assertRefused(column(cells)).hasMessageContainingAll("out of order", "--type a=text");
        options.type("a", "text");
        assertThat(read(column(cells)).rows()).isEqualTo(2);
    }

    @Test
    void saysHowManyDigitsATinyNumberWouldTake() {
        assertRefused(column("0.5 / 4.2e-61")).hasMessageContainingAll("62 of them places", "38 digits");
    }

    @Test
    void seesNumbersBelowManyWords() {
        assertRefused(column("5 / " + "none yet / ".repeat(200) + "7 / ".repeat(300) + "8"))
                .hasMessageContainingAll("line 3", "--null");
    }

    @Test
    void asksAboutCodesThatAreOneNumber() throws IOException {
        String text = column("250.1 / 401.9 / 250.10");
        assertRefused(text).hasMessageContainingAll("line 4", "--type a=text", "--type a=decimal");
        options.type("a", "decimal");
        assertThat(clean(text)).endsWith("x,250.10\nx,401.90\nx,250.10\n");
    }

    @Test
    void asksWhetherAShortYearComesFirst() throws IOException {
        assertRefused(column("24/01/15 / 23/12/20")).hasMessageContainingAll("--date-order dmy", "--date-order ymd");
        assertThat(clean(column("24/01/15 / 23/12/99"))).endsWith("x,2015-01-24\nx,1999-12-23\n");
    }

    @Test
    void asksAboutAShortYearInTheFuture() throws IOException {
        assertRefused(column("03/25/49")).hasMessageContainingAll("1949 or 2049", "--first-year");
        options.firstYear(1930);
        assertThat(clean(column("03/25/49 / 03/25/41"))).endsWith("x,1949-03-25\nx,1941-03-25\n");
    }

    @Test
    void leavesOutAnUnreadableColumnThatIsNotNeeded() throws IOException {
        Path file = Files.writeString(folder.resolve("t.csv"), "a,b,c\n1,01/02/2024,250.1\n2,03/04/2024,250.10\n");
        assertThat(QueryInputs.open(file, Map.of(), options.build(), "SELECT COUNT(*), SUM(a * 2) FROM t")
                        .main()
                        .columns())
                .containsExactly("a");
        assertThatThrownBy(() -> QueryInputs.open(file, Map.of(), options.build(), "SELECT MAX(C) FROM t")
                        .main())
                .hasMessageContaining("250.10");
        assertThatThrownBy(() -> QueryInputs.open(file, Map.of(), options.build(), "SELECT t.* FROM t")
                        .main())
                .hasMessageContaining("01/02/2024");
        options.columns(List.of("b"));
        assertThat(QueryInputs.open(file, Map.of(), options.build(), "SELECT COUNT(*) FROM t")
                        .main()
                        .toList())
                .hasSize(2);
    }

    @Test
    void refusesToAppendAColumnThatWouldBeLost() throws IOException {
        Schema table = read("a\n1\n").schema();
        Path more = Files.writeString(folder.resolve("more.csv"), "a,b\n1,2\n");
        assertThatThrownBy(() -> CsvFixture.openToAppend(more, options.build(), table))
                .hasMessageContainingAll("would lose: b", "columns");
        options.columns(List.of("a"));
        assertThat(CsvFixture.openToAppend(more, options.build(), table).rows()).isEqualTo(1);
    }

    @Test
    void asksWhenEveryDateCouldBeEither() throws IOException {
        String text = "n,day\n1,01/01/2024\n2,01/02/2024\n";
        assertRefused(text).hasMessageContainingAll("line 3", "column 2", "01/02/2024", "--date-order");
        options.dateOrder(DateOrder.MDY);
        assertThat(clean(text)).endsWith("2,2024-01-02\n");
        options.dateOrder(DateOrder.DMY);
        assertThat(clean(text)).endsWith("2,2024-02-01\n");
        options.dateOrder(DateOrder.YMD);
        assertThat(clean("day\n01/02/03\n")).endsWith("2001-02-03\n");
    }

    @Test
    void letsOneColumnSettleAnother() throws IOException {
        assertThat(clean("a,b\n01/02/2024,01/31/2024\n")).endsWith("2024-01-02,2024-01-31\n");
        assertThat(clean("a;b\n1.500;2,5\n")).endsWith("1500,2.5\n");
        assertThat(clean("a;b\n1.500;2.5\n")).endsWith("1.500,2.5\n");
    }

    @Test
    void asksWhenAMarkCouldBeEither() throws IOException {
        assertRefused("a;b\n1;1.500\n").hasMessageContainingAll("line 2", "column 2", "--decimal-mark");
        assertRefused("a\tb\n1\t1.500\n").hasMessageContaining("--decimal-mark");
        assertRefused("a,b\n1,\"2,500\"\n").hasMessageContainingAll("--decimal-mark point", "--decimal-mark comma");
        assertThat(clean("a,b\n1.500,\"2,500\"\n1.125,950\n")).endsWith("1.500,2500\n1.125,950\n");
        options.decimalMark(DecimalMark.COMMA);
        assertThat(clean("a;b\n1;1.500\n")).endsWith("1,1500\n");
    }

    @Test
    void readsAGivenMarkerAsNull() throws IOException {
        String text = "age,job\n39,?\n?,cook\n-999.0,?\n";
        assertRefused(text).hasMessageContaining("--null ?");
        options.nullMarker("?").nullMarker("-999");
        assertThat(clean(text)).isEqualTo("age,job\n39,\n,cook\n\"\",\n");
        assertThat(types(text)).containsExactly("uint6 null", "text(4) null");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2024-01-02T09:00:00Z           | 2024-01-02 09:00:00+00
            2024-01-02 09:00:00 UTC        | 2024-01-02 09:00:00+00
            2024-01-02 00:30:00.250+0530   | 2024-01-01 19:00:00.25+00
            2024-01-02 09:00:00-08         | 2024-01-02 17:00:00+00
            1/31/2024 9:05 PM              | 2024-01-31 21:05:00
            1/31/2024 12:05:06.5 am        | 2024-01-31 00:05:06.5
            31.01.2024 21:05               | 2024-01-31 21:05:00
            31.01.2024 21.05               | 2024-01-31 21:05:00
            31-JAN-24 09.05.06.500000 PM   | 2024-01-31 21:05:06.5
            31JAN2024:21:05:06             | 2024-01-31 21:05:06
            31/Jan/2024:21:05:06 +0100     | 2024-01-31 20:05:06+00
            31 January 2024 at 9:05 PM     | 2024-01-31 21:05:00
            31.01.2024 10:00-05:00         | 2024-01-31 15:00:00+00
            13.1.201.15                    | 13.1.201.15
            1969-12-31 23:59:59.999999999  | 1969-12-31 23:59:59.999999999
            """)
    void readsTimestamps(String cell, String value) throws IOException {
        assertThat(clean("n,at\n1," + cell + "\n")).isEqualTo("n,at\n1," + value + "\n");
    }

    @Test
    void asksWhichDayATimestampIsOn() throws IOException {
        assertRefused("n,at\n1,01/02/2024 10:00\n").hasMessageContaining("--date-order");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            24/01/15:10:30                  | year first or last
            24-01-15T10:30                  | year first or last
            31.01.2024 10:00-12:00          | --type at=timestamptz
            31.01.2024 21.05 CET            | --type at=text
            31JAN2024:21:05:06 EST          | --type at=text
            31 January 2024 at 9:05 PM IST  | --type at=text
            """)
    void guessesNoYearAndNoZone(String cell, String message) throws IOException {
        assertRefused("n,at\n1," + cell + "\n").hasMessageContaining(message);
    }

    @Test
    void dropsTimesOfDayOnlyIfTold() throws IOException {
        String text = "n,at\n1,2024-01-31T23:59:59.5+02:00\n2,1/13/2024 9:05 PM\n";
        assertRefused(text).hasMessageContainingAll("line 3", "--type at=timestamptz", "--type at=text");
        options.type("at", "timestamp");
        assertRefused(text).hasMessageContainingAll("line 2", "would lose");
        options.type("at", "timestamp with time zone");
        assertThat(clean(text)).isEqualTo("n,at\n1,2024-01-31 21:59:59.5+00\n2,2024-01-13 21:05:00+00\n");
        options.type("at", "date");
        assertThat(clean(text)).isEqualTo("n,at\n1,2024-01-31\n2,2024-01-13\n");
    }

    @Test
    void findsAColumnWhoseNameEndsInALineBreak() throws IOException {
        options.type("due\n", "text");
        assertThat(types("n,\"due\n\"\n1,2\n")).endsWith("text(4) not null");
    }

    @Test
    void readsAnAccountantsZero() throws IOException {
        assertThat(clean("n,due\n1,($15.00)\n2, $ -   \n")).endsWith("1,-15.00\n2,0.00\n");
    }

    @Test
    void obeysDeclaredTypes() throws IOException {
        options.type("A", "text").type("b", "integer").type("c", "date").type("d", "boolean");
        options.type("e", "decimal(5,2) null").type("f", "decimal");
        String text = "a,b,c,d,e,f\n1,007,20240131,Y,3,4\n2,12.0,45322,0,-0.5,5\n";
        assertThat(clean(text)).endsWith("1,7,2024-01-31,true,3.00,4\n2,12,2024-01-31,false,-0.50,5\n");
        assertThat(types(text))
                .containsExactly(
                        "text(4) not null",
                        "uint4 not null",
                        "date(uint16) not null",
                        "boolean not null",
                        "decimal(int18,2) null",
                        "decimal(uint4,0) not null");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            uint4           | 16    | a=uint6
            uint4           | -1    | a=int6
            integer         | 1.5   | a=decimal
            decimal(4,1)    | 1.25  | a=decimal
            integer         | many  | a=text
            uint4 not null  | NA    | a=uint4 null
            """)
    void refusesACellThatDoesNotFit(String type, String cell, String remedy) {
        options.type("a", type);
        assertRefused("a\n1\n" + cell + "\n").hasMessageContainingAll("line 3", "column 1 (a)", "--type", remedy);
    }

    @ParameterizedTest
    @ValueSource(strings = {"float", "uint0", "int129", "decimal(39,2)", "decimal(2,3)", "text(70000)", "", "date(3)"})
    void refusesABadType(String type) {
        options.type("a", type);
        assertRefused("a\n1\n").hasMessageContainingAll("type of a", "is not a type");
    }

    @Test
    void picksColumnsAndLeavesSomeClear() throws IOException {
        options.columns(List.of("CITY", "age")).clear("city");
        assertThat(types("age,day,city\n4,01/02/2024,Oslo\n")).containsExactly("text not null clear", "uint4 not null");
        options.clear("agr");
        assertRefused("age,day,city\n").hasMessageContainingAll("clear columns", "\"agr\"", "nearest is \"age\"");
    }

    @Test
    void aSchemaLeavesNothingToTheData() throws IOException {
        options.schema(Files.writeString(folder.resolve("schema"), """
                # shared by all branches
                city = text(16) not null
                age = integer
                day = date clear
                """));
        String text = "age,extra,day,city\n4,x,2024-01-01,Oslo\n";
        assertThat(types(text)).containsExactly("text(16) not null", "int32 null", "date(int24) null clear");
        assertThat(read(text).dictionary(0).size()).isEqualTo(16);
        assertThat(notes).anyMatch(note -> note.endsWith("left out: extra"));
        assertRefused("age,day\n4,2024-01-01\n").hasMessageContainingAll("the schema", "\"city\"");
    }

    @Test
    void everyShownTypeCanBeDeclared() throws IOException {
        String text = "a,b,c,d,e\n-3,1.25,1999-01-01,x,yes\n,2.5,,y,no\n";
        List<String> inferred = types(text);
        String schema = read(text).schema().columns().stream()
                .map(column -> column.name() + "=" + column.declaration())
                .collect(joining("\n"));
        options.schema(Files.writeString(folder.resolve("schema"), schema));
        assertThat(types(text)).isEqualTo(inferred);
    }

    @Test
    void makesAVarcharOfTooManyDistinctTexts() throws IOException {
        String text = IntStream.rangeClosed(0, 65_536).mapToObj(i -> "w" + i).collect(joining("\n", "a\n", "\n"));
        assertThat(types(text)).containsExactly("varchar(6) not null");
        options.type("a", "text(65536)");
        assertThatThrownBy(() -> read(text)).hasMessageContainingAll("line 65538", "65536", "clear");
        options.clear("a");
        assertThat(read(text).rows()).isEqualTo(65_537);
    }
}
