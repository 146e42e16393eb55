package dev.gyre.sql.query;

import static java.util.stream.Collectors.joining;

import dev.gyre.sql.Cell;
import dev.gyre.sql.table.ColumnType;
import dev.gyre.sql.table.Schema;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The same table in H2, as {@code t}. */
final class Oracle implements AutoCloseable {
    private final Connection connection = DriverManager.getConnection("jdbc:h2:mem:");

    /** With no table yet. */
    Oracle() throws SQLException {}

    void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    Oracle(Schema schema) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(schema.columns().stream()
                    .map(column -> column.name() + " " + type(column.type()))
                    .collect(joining(", ", "CREATE TABLE t (", ")")));
        }
    }

    private static String type(ColumnType type) {
        return switch (type) {
            case ColumnType.Int _ -> "NUMERIC(40)";
            case ColumnType.Decimal decimal -> "NUMERIC(40, " + decimal.scale() + ")";
            case ColumnType.Bool _ -> "BOOLEAN";
            case ColumnType.Date _ -> "DATE";
            case ColumnType.Timestamp _ -> "TIMESTAMP(9)";
            case ColumnType.Text _, ColumnType.Varchar _, ColumnType.Enumerated _ -> "VARCHAR";
        };
    }

    void insert(List<List<Cell>> rows) throws SQLException {
        for (List<Cell> row : rows) {
            String marks = String.join(", ", Collections.nCopies(row.size(), "?"));
            try (PreparedStatement insert = connection.prepareStatement("INSERT INTO t VALUES (" + marks + ")")) {
                for (int i = 0; i < row.size(); i++) {
                    insert.setString(
                            i + 1,
                            row.get(i).equals(Cell.NULL) ? null : row.get(i).toString());
                }
                insert.execute();
            }
        }
    }

    /** The answer as {@link Workbench#ask} spells it. */
    String ask(String sql, List<Integer> scales) throws SQLException {
        List<String> rows = new ArrayList<>();
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            while (result.next()) {
                List<String> cells = new ArrayList<>();
                for (int scale : scales) {
                    Object value = result.getObject(cells.size() + 1);
                    cells.add(
                            switch (value) {
                                case null -> "NULL";
                                case Number number -> shown(new BigDecimal(number.toString()), Math.max(0, scale));
                                default -> value.toString();
                            });
                }
                rows.add(String.join(",", cells));
            }
        }
        return String.join("; ", rows);
    }

    /** Rounded to its places, unless it is a small quotient. */
    private static String shown(BigDecimal number, int scale) {
        BigDecimal leading = number.round(new MathContext(6)).stripTrailingZeros();
        boolean small = number.abs().compareTo(new BigDecimal("0.001")) < 0 && leading.scale() > scale;
        return (small ? leading : number.setScale(scale, RoundingMode.HALF_UP)).toPlainString();
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
