package dev.gyre.bench;

import io.trino.tpch.CustomerGenerator;
import io.trino.tpch.Distributions;
import io.trino.tpch.LineItemGenerator;
import io.trino.tpch.NationGenerator;
import io.trino.tpch.OrderGenerator;
import io.trino.tpch.PartGenerator;
import io.trino.tpch.PartSupplierGenerator;
import io.trino.tpch.RegionGenerator;
import io.trino.tpch.SupplierGenerator;
import io.trino.tpch.TextPool;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** TPC-H's tables as CSV files and in H2, and its 22 queries as the generator's library has them. */
final class TpchData implements AutoCloseable {
    static final int QUERIES = 22;

    /** Only comments come from it, and the standard one takes seconds to make. */
    private static final TextPool TEXT = new TextPool(1 << 20, Distributions.getDefaultDistributions());

    private static final String VIEW = "CREATE OR REPLACE VIEW revenue AS";

    private final Path folder;
    private final String url;
    private final Connection h2;

    /** Generates the columns that the queries read. */
    TpchData(double scale, Path folder) throws SQLException {
        this.folder = folder;
        this.url = "jdbc:h2:mem:" + folder.getFileName() + ";NON_KEYWORDS=VALUE";
        this.h2 = DriverManager.getConnection(url);
        TpchTable.getTables().parallelStream().forEach(table -> generate(table, scale));
        execute("ANALYZE");
        execute("CREATE TABLE revenue AS " + sql(15).substring(VIEW.length(), sql(15).indexOf(';')));
    }

    static String sql(int query) {
        try (InputStream in =
                Objects.requireNonNull(TpchTable.class.getResourceAsStream("queries/q" + query + ".sql"))) {
            // The library spells Q6's numbers and Q20's dates in Presto's dialect. These are the standard's spellings.
            return new String(in.readAllBytes(), StandardCharsets.UTF_8)
                    .replaceAll("--.*", "")
                    .replaceAll("decimal '(.*?)'", "$1")
                    .replaceAll("date\\(('.*?')\\)", "date $1")
                    .strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The columns that some query reads. */
    static List<String> columns(TpchTable<?> table) {
        String all = IntStream.rangeClosed(1, QUERIES).mapToObj(TpchData::sql).collect(Collectors.joining());
        return table.getColumns().stream()
                .map(TpchColumn::getColumnName)
                .filter(all::contains)
                .toList();
    }

    static boolean isKey(String column) {
        return column.endsWith("key");
    }

    Path csv(TpchTable<?> table) {
        return folder.resolve(table.getTableName() + ".csv");
    }

    private static Iterable<? extends TpchEntity> rows(TpchTable<?> table, double scale) {
        Distributions words = Distributions.getDefaultDistributions();
        return switch (table.getTableName()) {
            case "customer" -> new CustomerGenerator(scale, 1, 1, words, () -> TEXT);
            case "orders" -> new OrderGenerator(scale, 1, 1, words, () -> TEXT);
            case "lineitem" -> new LineItemGenerator(scale, 1, 1, words, () -> TEXT);
            case "part" -> new PartGenerator(scale, 1, 1, words, () -> TEXT);
            case "partsupp" -> new PartSupplierGenerator(scale, 1, 1, () -> TEXT);
            case "supplier" -> new SupplierGenerator(scale, 1, 1, words, () -> TEXT);
            case "nation" -> new NationGenerator(words, () -> TEXT);
            default -> new RegionGenerator(words, () -> TEXT);
        };
    }

    private void generate(TpchTable<?> table, double scale) {
        List<String> names = columns(table),
                all = table.getColumns().stream().map(TpchColumn::getColumnName).toList();
        List<Integer> places = names.stream().map(all::indexOf).toList();
        try {
            try (BufferedWriter out = Files.newBufferedWriter(csv(table))) {
                out.write(String.join(",", names) + "\n");
                for (TpchEntity row : rows(table, scale)) {
                    String[] cells = row.toLine().split("\\|", -1);
                    out.write(places.stream()
                            .map(place -> cells[place].strip())
                            .map(cell -> cell.contains(",") ? '"' + cell + '"' : cell)
                            .collect(Collectors.joining(",", "", "\n")));
                }
            }
            String declared = names.stream()
                    .map(name -> name
                            + switch (table.getColumn(name).getType().getBase()) {
                                case DOUBLE -> name.equals("l_quantity") ? " NUMERIC(15)" : " NUMERIC(15, 2)";
                                case DATE -> " DATE";
                                case VARCHAR -> " VARCHAR";
                                default -> " INT";
                            })
                    .collect(Collectors.joining(", "));
            execute("CREATE TABLE " + table.getTableName() + " (" + declared + ") AS SELECT * FROM CSVREAD('"
                    + csv(table).toString().replace("'", "''") + "')");
            for (String name : names.stream().filter(TpchData::isKey).toList()) {
                execute("CREATE INDEX ON " + table.getTableName() + " (" + name + ")");
            }
        } catch (IOException | SQLException e) {
            throw new IllegalStateException("cannot generate " + table.getTableName() + ": " + e.getMessage(), e);
        }
    }

    private void execute(String sql) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url);
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /** H2's answer, with numbers as {@code BigDecimal}s and all else as text. Any thread may ask. */
    List<List<@Nullable Object>> answer(int query) {
        String sql = switch (query) {
            // Gyre leaves ties in the order of their groups.
            case 11 -> sql(query) + ", ps_partkey";
            case 15 -> sql(query).substring(sql(query).indexOf(';') + 1);
            // H2 gives a quotient too few places unless its divisor has many digits.
            case 17 -> sql(query).replace("7.0", "CAST(7 AS NUMERIC(20))");
            // H2 does not find the equality that all three alternatives share, and would pair every row with every row.
            case 19 -> sql(query).replace("WHERE", "WHERE p_partkey = l_partkey AND (") + ")";
            default -> sql(query);
        };
        List<List<@Nullable Object>> rows = new ArrayList<>();
        try (Connection connection = DriverManager.getConnection(url);
                Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            while (result.next()) {
                rows.add(new ArrayList<>());
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    rows.getLast()
                            .add(
                                    result.getObject(column) instanceof Number
                                            ? result.getBigDecimal(column)
                                            : result.getString(column));
                }
            }
        } catch (SQLException e) {
            throw new IllegalStateException("H2 could not answer Q" + query + ": " + e.getMessage(), e);
        }
        return rows;
    }

    @Override
    public void close() throws SQLException {
        h2.close();
    }
}
