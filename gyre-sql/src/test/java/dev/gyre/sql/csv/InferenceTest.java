package dev.gyre.sql.csv;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.sql.CsvOptions.DateOrder;
import dev.gyre.sql.CsvOptions.DecimalMark;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.IntStream;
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
            NO NA                        | boolean null
            NA NA                        | text(4) not null
            Oslo NA                      | text(4) not null
            007 120                      | text(4) not null
            12E3 120                     | text(4) not null
            +4712345678 +4798765432      | text(4) not null
            F F                          | text(4) not null
            1.2.10 1.3.11                | text(4) not null
            192.168.100.200              | text(4) not null
            $5 €5                        | text(4) not null
            a b c d e                    | text(16) not null
            1998-12-01                   | date(uint14) not null
            1969-12-31 2024-02-29        | date(int16) not null
            2023-02-29                   | text(4) not null
            2024-01-01T10:30:00          | text(4) not null
            1e+50                        | text(4) not null
            １２ －１．５                | decimal(int8,1) not null
            """)
    void infers(String cells, String type) throws IOException {
        assertThat(types("a,b\n" + cells.replace(" ", ",x\n") + ",x\n")).startsWith(type);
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
        assertThat(clean("a,b\n1.500,\"2,500\"\n")).endsWith("1.500,2500\n");
        assertThat(notes).singleElement().asString().contains("--decimal-mark comma");
        options.decimalMark(DecimalMark.COMMA);
        assertThat(clean("a;b\n1;1.500\n")).endsWith("1,1500\n");
    }

    @Test
    void saysWhyANearlyNumericColumnIsText() throws IOException {
        assertThat(types("a\n1\n#DIV/0!\n3\n")).containsExactly("text(4) not null");
        assertThat(notes).singleElement().asString().contains("line 3", "#DIV/0!", "--skip-line 3");
    }

    @Test
    void readsAGivenMarkerAsNull() throws IOException {
        String text = "age,job\n39,?\n?,cook\n-999,?\n";
        read(text);
        assertThat(notes).singleElement().asString().contains("--null '?'");
        options.nullMarker("?").nullMarker("-999");
        assertThat(clean(text)).isEqualTo("age,job\n39,\n,cook\n\"\",\n");
        assertThat(types(text)).containsExactly("uint6 null", "text(4) null");
    }

    @Test
    void dropsTimesOfDayOnlyIfTold() throws IOException {
        String text = "n,at\n1,2024-01-31T23:59:59.5+02:00\n2,1/13/2024 9:05 PM\n";
        assertThat(clean(text)).isEqualTo(text);
        assertThat(notes).singleElement().asString().contains("--type 'at=date'");
        options.type("at", "date");
        assertThat(clean(text)).isEqualTo("n,at\n1,2024-01-31\n2,2024-01-13\n");
        assertThat(notes).last().asString().contains("times of day were dropped");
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
        assertRefused("a\n1\n").hasMessageContainingAll("--type a", "is not a type");
    }

    @Test
    void picksColumnsAndLeavesSomeClear() throws IOException {
        options.columns(List.of("CITY", "age")).clear("city");
        assertThat(types("age,day,city\n4,01/02/2024,Oslo\n")).containsExactly("text not null clear", "uint4 not null");
        options.clear("agr");
        assertRefused("age,day,city\n").hasMessageContainingAll("--clear", "\"agr\"", "nearest is \"age\"");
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
        assertRefused("age,day\n4,2024-01-01\n").hasMessageContainingAll("--schema", "\"city\"");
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
    void refusesTooManyDistinctTextsUnlessClear() throws IOException {
        String text = IntStream.rangeClosed(0, 65_536).mapToObj(i -> "w" + i).collect(joining("\n", "a\n", "\n"));
        assertRefused(text).hasMessageContainingAll("line 65538", "65536", "--clear a");
        options.clear("a");
        assertThat(read(text).rows()).isEqualTo(65_537);
    }
}
