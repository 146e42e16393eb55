package dev.gyre.bench;

import dev.gyre.sql.Cell;
import io.trino.tpch.LineItem;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Two of TPC-H's queries, as the specification prints them with its validation parameters, and H2's answers. */
enum TpchQuery {
    Q6(0, List.of(), """
            select
                sum(l_extendedprice*l_discount) as revenue
            from
                lineitem
            where
                l_shipdate >= date '1994-01-01'
                and l_shipdate < date '1994-01-01' + interval '1' year
                and l_discount between 0.06 - 0.01 and 0.06 + 0.01
                and l_quantity < 24;
            """),
    Q1(2, List.of(4, 5, 6), """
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
            """);

    /** H2 is given so many rows at a time, which keeps its memory small. */
    private static final int CHUNK_ROWS = 20_000;

    final String sql;

    /** How many columns name a group. They come first, and the others are figures. */
    private final int keys;

    /** The figures that are averages. The last figure is then the count. */
    @SuppressWarnings("ImmutableEnumChecker")
    private final List<Integer> averages;

    TpchQuery(int keys, List<Integer> averages, String sql) {
        this.keys = keys;
        this.averages = averages;
        this.sql = sql;
    }

    /** H2's answer, to the last digit. It sums each chunk of rows, and averages are the sums' quotients, to six places. */
    List<List<String>> answer(List<LineItems> parts) {
        SortedMap<String, List<BigDecimal>> groups = new TreeMap<>();
        parts.parallelStream()
                .map(this::sums)
                .toList()
                .forEach(part -> part.forEach((key, sums) -> groups.merge(key, sums, TpchQuery::plus)));
        List<List<String>> answer = new ArrayList<>();
        groups.forEach((key, sums) -> {
            List<String> row = new ArrayList<>(key.lines().toList());
            for (int i = 0; i < sums.size(); i++) {
                BigDecimal sum = sums.get(i);
                row.add((averages.contains(i) ? sum.divide(sums.getLast(), 6, RoundingMode.HALF_UP) : sum)
                        .toPlainString());
            }
            answer.add(row);
        });
        return answer;
    }

    /** Throws unless the answers are the same. */
    static void check(List<List<Cell>> answer, List<List<String>> expected) {
        List<List<String>> found = answer.stream()
                .map(row -> row.stream().map(Cell::toString).toList())
                .toList();
        if (!found.equals(expected)) {
            throw new IllegalStateException("the answer is " + found + ", but H2's is " + expected);
        }
    }

    private Map<String, List<BigDecimal>> sums(LineItems part) {
        Map<String, List<BigDecimal>> groups = new TreeMap<>();
        try (Connection h2 = DriverManager.getConnection("jdbc:h2:mem:");
                Statement statement = h2.createStatement()) {
            statement.execute("""
                    CREATE TABLE lineitem (l_quantity INT, l_extendedprice NUMERIC(15, 2), l_discount NUMERIC(15, 2),
                        l_shipdate DATE, l_tax NUMERIC(15, 2), l_returnflag VARCHAR, l_linestatus VARCHAR)""");
            for (Iterator<LineItem> items = part.items().iterator(); items.hasNext(); ) {
                insertChunk(items, h2);
                try (ResultSet result =
                        statement.executeQuery(sql.replace("day (3)", "day").replace("avg(", "sum("))) {
                    while (result.next()) {
                        add(result, groups);
                    }
                }
                statement.execute("TRUNCATE TABLE lineitem");
            }
        } catch (SQLException e) {
            throw new IllegalStateException("H2 could not check the answer: " + e.getMessage(), e);
        }
        return groups;
    }

    private static void insertChunk(Iterator<LineItem> items, Connection h2) throws SQLException {
        Object[][] columns = new Object[LineItems.SCHEMA.size()][CHUNK_ROWS];
        int rows = 0;
        for (; rows < CHUNK_ROWS && items.hasNext(); rows++) {
            List<Cell> cells = LineItems.cells(items.next());
            for (int column = 0; column < columns.length; column++) {
                columns[column][rows] = switch (cells.get(column)) {
                    case Cell.Decimal(BigDecimal value) -> value;
                    case Cell.Date(LocalDate value) -> value;
                    case Cell other -> other.toString();
                };
            }
        }
        try (PreparedStatement insert =
                h2.prepareStatement("INSERT INTO lineitem SELECT * FROM UNNEST(?, ?, ?, ?, ?, ?, ?)")) {
            for (int column = 0; column < columns.length; column++) {
                insert.setObject(column + 1, Arrays.copyOf(columns[column], rows));
            }
            insert.execute();
        }
    }

    private void add(ResultSet row, Map<String, List<BigDecimal>> groups) throws SQLException {
        StringBuilder key = new StringBuilder();
        List<BigDecimal> sums = new ArrayList<>();
        for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
            if (column <= keys) {
                key.append(row.getString(column)).append('\n');
            } else {
                sums.add(row.getObject(column) == null ? BigDecimal.ZERO : row.getBigDecimal(column));
            }
        }
        groups.merge(key.toString(), sums, TpchQuery::plus);
    }

    private static List<BigDecimal> plus(List<BigDecimal> left, List<BigDecimal> right) {
        return IntStream.range(0, left.size())
                .mapToObj(i -> left.get(i).add(right.get(i)))
                .toList();
    }
}
