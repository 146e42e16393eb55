package dev.gyre.sql.csv;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.sql.CsvOptions.Escape;
import dev.gyre.sql.CsvOptions.Ragged;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows that are not data. A file is written on one line, with slashes between its lines. */
class OddRowsTest extends CsvTest {
    private static String file(String lines) {
        return lines.replace(" / ", "\n") + "\n";
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sector,t / Timber,10 / Steel,30 / Total,40 / , / Source: our survey,        | 4,6
            sector,t / Timber,10 / Subtotal,10 / Steel,30                               | 3
            sector,t / Total,40 / Timber,10 / Steel,30                                  | 2
            sector,t / Timber,10 / Steel,30 / Total (2 items),40                        | 4
            sector,t / Timber,10 / Steel,30 / Total,40 / Average,20                     | 4,5
            sector,t / Timber,10 / Steel,30 / Total of both,40                          | 4
            sector,t / Timber,10 / Steel,30 / ,40                                       | 4
            year,sector,t / 2024,Timber,10 / 2024,Steel,30 / 2024,TOTAL,40              | 4
            sector,a,t / Timber,1,10 / Steel,2,30 / Total,40                            | 4
            sector,a,t / Timber,1,10 / Steel,2,30 / ,, / ,, / World Development,, / In tonnes,, | 6,7
            sector,t / Timber,10 / Steel,30 / Last Updated: 12/16/2024,                 | 4
            Title,GDP / CDID,ABMI / Unit,m / Notes, / 1955,145 / 1956,147               | 2,3,4
            Q1,Q2 / Your age,Your town / {ImportId:1},{ImportId:2} / 31,Oslo / 44,Lima  | 2,3
            a,b / ,$ / x,2 / y,4                                                       | 2
            sector,t / All sectors,40 / Timber,10 / Steel,30                            | 2
            sector,t / Timber,10 / Steel,30 / All sectors,40                            | 4
            sector,t / Timber,10 / Steel,30 / Average,20 / Maximum,30                   | 4,5
            item,t / Fruit, / apple,1 / Vegetables, / leek,5                            | 2,4
            item,a,t / Fruit,, / apple,1,7 / pear,3,2                                   | 2
            a,b / 1,2 / c,d / 3,4                                                       | 3
            """)
    void refusesThemAndNamesTheirLines(String lines, String odd) throws IOException {
        options.ragged(Ragged.FILL);
        assertRefused(file(lines)).hasMessageContaining("--skip-line " + odd + ";");
        Stream.of(odd.split(",")).map(Long::valueOf).forEach(options::skipLine);
        assertThat(read(file(lines)).rows()).isEqualTo(2);
    }

    @Test
    void knowsATotalInAnyLanguageByItsSums() {
        assertRefused(file("ala,a,t / Puu,1,10 / Teräs,7,30 / Lasi,2,5 / Yhteensä,10,45"))
                .hasMessageContaining("--skip-line 5;");
    }

    @Test
    void judgesRowsByColumnsThatAreNotTaken() {
        options.columns(List.of("t"));
        assertRefused(file("sector,t / Timber,10 / Steel,30 / Total,40")).hasMessageContaining("--keep-totals");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "film,gross / Up,10 / Heat,30 / Total Recall,26",
                "film,gross / Up,10 / Heat,30 / Mean Girls,26",
                "grade,n / Average,10 / Good,30 / Average,26",
                "sector,t / Timber,10 / Steel,30 / Glass,",
                "sector,t / Glass, / Timber,10 / Steel,30",
                "city,a,b / Oslo,, / Oslo,1,2 / Lima,3,1",
                "film,gross / All That Jazz,26 / Up,10 / Heat,30",
                "Name,City / Ann,Oslo / Bo,Lima / Cy,Rome",
                "navn,by / Ann,Oslo / Bo,Lima / Cy,Rome",
                "member / yes / no / yes",
                "sector,t / Timber,10 / , / Steel,30 / Glass,5",
                "sector,t / Timber,10 / sector,t / Steel,30 / \ufeff\"Sector\",t / Glass,5",
                "id,address / 1,\"12 High St / London, UK\" / 2,Oslo / 3,Lima"
            })
    void readsThreeRowsOf(String lines) throws IOException {
        assertThat(read(file(lines)).rows()).isEqualTo(3);
    }

    @Test
    void keepsALineIfTold() throws IOException {
        String text = file("sector,t / Timber,10 / Source: ours,");
        assertRefused(text).hasMessageContaining("--keep-line 3");
        options.keepLine(3);
        assertThat(read(text).rows()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2024-03-01,Salary,2500.00 / 2024-03-02,Rent,-900.00",
                "Rent,2000 / Food,350",
                "007,Bond / 008,Fairbanks",
                "Ann,Oslo / Bo,Lima / Cy,Rome",
                "apple,red / pear,green",
                "ann@example.org,A-1001 / bo@example.org,A-1002",
                "Ada,yes / Bo,no / Cy,yes"
            })
    void asksWhetherAFirstRowIsData(String lines) throws IOException {
        assertRefused(file(lines)).hasMessageContainingAll("--header-line 0", "--header-line 1");
        options.headerLine(0);
        assertThat(read(file(lines)).rows()).isEqualTo(lines.split(" / ").length);
    }

    @Test
    void asksWhetherCommasInProseAreSeparators() throws IOException {
        String text = file("remark / fine / late, but fine / good, thanks / slow, again");
        assertRefused(text).hasMessageContaining("--header-line 1");
        options.headerLine(1);
        assertThat(clean(text)).startsWith("remark\nfine\n\"late, but fine\"\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "id,town,qty / 1,Oslo,2 / 2,\",3 / 3,\",4 / 4,Rome,5",
                "id,part,qty / 1,\"big,2 / 2,nut,3 / 3,pipe 5\",4 / 4,bolt,5",
                "who,town / Ann,Oslo / Bo,\" / Cy,\" / Di,Rome"
            })
    void refusesQuotesThatJoinRows(String lines) throws IOException {
        assertRefused(file(lines)).hasMessageContainingAll("whole rows", "--escape none");
        options.escape(Escape.NONE);
        assertThat(read(file(lines)).rows()).isEqualTo(4);
    }
}
