package dev.gyre.server.pg.catalog;

import dev.gyre.sql.Cursor;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The types of PostgreSQL's that the proxy gives or takes. Their constants are named as in {@code pg_type}. */
public enum PgType {
    BOOL(16, 1, "B", "boolean"),
    CHAR(18, 1, "Z", "\"char\""),
    NAME(19, 64, "S", "name"),
    INT8(20, 8, "N", "bigint"),
    INT2(21, 2, "N", "smallint"),
    INT4(23, 4, "N", "integer"),
    TEXT(25, -1, "S", "text"),
    OID(26, 4, "N", "oid"),
    FLOAT4(700, 4, "N", "real"),
    FLOAT8(701, 8, "N", "double precision"),
    UNKNOWN(705, -2, "X", "unknown"),
    BPCHAR(1042, -1, "S", "character"),
    VARCHAR(1043, -1, "S", "character varying"),
    DATE(1082, 4, "D", "date"),
    TIMESTAMP(1114, 8, "D", "timestamp without time zone"),
    TIMESTAMPTZ(1184, 8, "D", "timestamp with time zone"),
    INTERVAL(1186, 16, "T", "interval"),
    NUMERIC(1700, -1, "N", "numeric");

    public final int oid;

    /** A value's bytes, or a negative number if they vary. */
    public final int length;

    final String category;
    public final String spelling;

    PgType(int oid, int length, String category, String spelling) {
        this.oid = oid;
        this.length = length;
        this.category = category;
        this.spelling = spelling;
    }

    public static Optional<PgType> ofOid(long oid) {
        return Stream.of(values()).filter(type -> type.oid == oid).findFirst();
    }

    /** For a type of Gyre's whose values fit a signed integer of so many bits. */
    public static PgType of(Cursor.Type type, int bits) {
        return switch (type) {
            case INTEGER -> bits <= Long.SIZE ? INT8 : NUMERIC;
            case DECIMAL -> NUMERIC;
            case BOOLEAN -> BOOL;
            case DATE -> DATE;
            case TIMESTAMP -> TIMESTAMP;
            case TIMESTAMPTZ -> TIMESTAMPTZ;
            case INTERVAL -> INTERVAL;
            case TEXT, NULL -> TEXT;
        };
    }

    String typname() {
        return name().toLowerCase(Locale.ROOT);
    }
}
