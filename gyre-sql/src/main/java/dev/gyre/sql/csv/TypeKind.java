package dev.gyre.sql.csv;

import dev.gyre.Remedy;
import dev.gyre.Remedy.Setting;
import dev.gyre.sql.table.ColumnType;
import java.util.Locale;

/** A column's type without its width. */
enum TypeKind {
    BOOLEAN,
    INTEGER,
    DECIMAL,
    DATE,
    TIMESTAMP,
    TIMESTAMPTZ,
    TEXT;

    static TypeKind of(ColumnType type) {
        return switch (type) {
            case ColumnType.Bool _ -> BOOLEAN;
            case ColumnType.Int _ -> INTEGER;
            case ColumnType.Decimal _ -> DECIMAL;
            case ColumnType.Date _ -> DATE;
            case ColumnType.Timestamp timestamp -> timestamp.zoned() ? TIMESTAMPTZ : TIMESTAMP;
            case ColumnType.Text _, ColumnType.Varchar _, ColumnType.Enumerated _ -> TEXT;
        };
    }

    /** Declares a column to be of this kind. */
    Remedy remedy(String purpose, String column) {
        return Remedy.of(purpose, Setting.TYPE, column + "=" + word());
    }

    /** As a declared type spells it. */
    String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
