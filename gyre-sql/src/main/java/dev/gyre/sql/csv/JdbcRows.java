package dev.gyre.sql.csv;

import java.io.IOException;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows that a JDBC result set has left. Dates and times are taken as {@code java.time}'s, so no time zone shifts them. */
final class JdbcRows extends OnePassRows {
    private final ResultSet rows;
    private final List<String> names = new ArrayList<>();
    private final List<@Nullable TypeKind> kinds = new ArrayList<>();

    JdbcRows(ResultSet rows) throws IOException {
        this.rows = rows;
        try {
            ResultSetMetaData columns = rows.getMetaData();
            for (int column = 1; column <= columns.getColumnCount(); column++) {
                names.add(columns.getColumnLabel(column));
                kinds.add(kindOf(columns.getColumnType(column), columns.getColumnTypeName(column)));
            }
        } catch (SQLException e) {
            throw new IOException("the result set cannot be read", e);
        }
    }

    /** Null where the values must say. */
    private static @Nullable TypeKind kindOf(int type, String name) {
        return switch (type) {
            case Types.BOOLEAN, Types.BIT -> TypeKind.BOOLEAN;
            case Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT -> TypeKind.INTEGER;
            case Types.DECIMAL, Types.NUMERIC, Types.REAL, Types.FLOAT, Types.DOUBLE -> TypeKind.DECIMAL;
            case Types.DATE -> TypeKind.DATE;
            // PostgreSQL's driver tells the two apart by name alone.
            case Types.TIMESTAMP -> name.equals("timestamptz") ? TypeKind.TIMESTAMPTZ : TypeKind.TIMESTAMP;
            case Types.TIMESTAMP_WITH_TIMEZONE -> TypeKind.TIMESTAMPTZ;
            case Types.CHAR, Types.VARCHAR, Types.LONGVARCHAR, Types.CLOB -> TypeKind.TEXT;
            case Types.NCHAR, Types.NVARCHAR, Types.LONGNVARCHAR, Types.NCLOB -> TypeKind.TEXT;
            default -> null;
        };
    }

    @Override
    public String name() {
        return "the result set";
    }

    @Override
    public List<String> names() {
        return names;
    }

    @Override
    public @Nullable TypeKind kind(int column) {
        return kinds.get(column);
    }

    @Override
    @Nullable
    List<TypedValue> next(List<Integer> columns, long row) throws IOException {
        try {
            if (!rows.next()) {
                return null;
            }
            List<TypedValue> values = new ArrayList<>();
            for (int column : columns) {
                values.add(value(object(column), row, column));
            }
            return values;
        } catch (SQLException e) {
            throw new IOException("row " + row + " of the result set cannot be read", e);
        }
    }

    private @Nullable Object object(int column) throws SQLException {
        TypeKind kind = kinds.get(column);
        if (kind == null) {
            return rows.getObject(column + 1);
        }
        return switch (kind) {
            case DATE -> rows.getObject(column + 1, LocalDate.class);
            case TIMESTAMP -> rows.getObject(column + 1, LocalDateTime.class);
            case TIMESTAMPTZ -> rows.getObject(column + 1, OffsetDateTime.class);
            case TEXT -> rows.getString(column + 1);
            case BOOLEAN, INTEGER, DECIMAL -> rows.getObject(column + 1);
        };
    }
}
