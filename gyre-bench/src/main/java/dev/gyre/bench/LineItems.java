package dev.gyre.bench;

import dev.gyre.sql.Cell;
import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** Generated rows of TPC-H's lineitem table as a CSV file, two of its queries, and H2's answers to them. */
record LineItems(Path csv, int rows) {
    /** As the specification prints it, with its validation parameters. So is {@link #Q6}. */
    static final String Q1 = """
            select
                l_returnflag,
                l_linestatus,
                sum(l_quantity) as sum_qty,
                sum(l_extendedprice) as sum_base_price,
                sum(l_extendedprice*(1-l_discount)) as sum_disc_price,
                sum(l_extendedprice*(1-l_discount)*(1+l_tax)) as sum_charge,
                avg(l_quantity) as avg_qty,
                avg(l_extendedprice) as avg_price,
                avg(l_discount) as avg_disc,
                count(*) as count_order
            from
                lineitem
            where
                l_shipdate <= date '1998-12-01' - interval '90' day (3)
            group by
                l_returnflag,
                l_linestatus
            order by
                l_returnflag,
                l_linestatus;
            """;

    static final String Q6 = """
            select
                sum(l_extendedprice*l_discount) as revenue
            from
                lineitem
            where
                l_shipdate >= date '1994-01-01'
                and l_shipdate < date '1994-01-01' + interval '1' year
                and l_discount between 0.06 - 0.01 and 0.06 + 0.01
                and l_quantity < 24;
            """;

    private static final String HEADER =
            "l_quantity,l_extendedprice,l_discount,l_tax,l_returnflag,l_linestatus,l_shipdate";

    /** Q6 passes one row in fifty, so the rows start at the first that it does: even a few then have an answer. */
    static LineItems generate(Path folder, int rows) throws IOException {
        Stream<String> lines = StreamSupport.stream(new LineItemGenerator(1, 1, 1).spliterator(), false)
                .dropWhile(item -> LocalDate.ofEpochDay(item.shipDate()).getYear() != 1994
                        || Math.abs(item.discountPercent() - 6) > 1
                        || item.quantity() >= 24)
                .limit(rows)
                .map(LineItems::line);
        return new LineItems(
                Files.write(
                        folder.resolve("lineitem.csv"),
                        Stream.concat(Stream.of(HEADER), lines).toList()),
                rows);
    }

    private static String line(LineItem item) {
        return String.join(
                ",",
                Long.toString(item.quantity()),
                hundredths(item.extendedPriceInCents()),
                hundredths(item.discountPercent()),
                hundredths(item.taxPercent()),
                item.returnFlag(),
                item.status(),
                LocalDate.ofEpochDay(item.shipDate()).toString());
    }

    private static String hundredths(long value) {
        return BigDecimal.valueOf(value, 2).toPlainString();
    }

    /** Throws unless this is H2's answer, to the last digit. Only H2's averages are rounded, to six places. */
    void check(String sql, List<List<Cell>> answer) {
        List<List<String>> found = answer.stream()
                .map(row -> row.stream().map(Cell::toString).toList())
                .toList();
        List<List<String>> expected;
        try {
            expected = askH2(sql.replace("day (3)", "day"));
        } catch (SQLException e) {
            throw new IllegalStateException("H2 could not check the answer: " + e.getMessage(), e);
        }
        if (!found.equals(expected)) {
            throw new IllegalStateException("the answer is " + found + ", but H2's is " + expected);
        }
    }

    private List<List<String>> askH2(String sql) throws SQLException {
        try (Connection h2 = DriverManager.getConnection("jdbc:h2:mem:");
                Statement statement = h2.createStatement()) {
            statement.execute("""
                    CREATE TABLE lineitem (l_quantity NUMERIC(15), l_extendedprice NUMERIC(15, 2), l_discount NUMERIC(15, 2),
                        l_tax NUMERIC(15, 2), l_returnflag VARCHAR, l_linestatus VARCHAR, l_shipdate DATE)
                    AS SELECT * FROM CSVREAD('%s')""".formatted(csv.toString().replace("'", "''")));
            List<List<String>> answer = new ArrayList<>();
            try (ResultSet result = statement.executeQuery(sql)) {
                while (result.next()) {
                    answer.add(row(result));
                }
            }
            return answer;
        }
    }

    private static List<String> row(ResultSet result) throws SQLException {
        List<String> row = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
            row.add(
                    result.getMetaData().getColumnLabel(i).startsWith("AVG_")
                            ? result.getBigDecimal(i)
                                    .setScale(6, RoundingMode.HALF_UP)
                                    .toPlainString()
                            : result.getString(i));
        }
        return row;
    }
}
