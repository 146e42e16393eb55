package dev.gyre.sql.csv;

import dev.gyre.sql.table.ColumnType;
import java.util.Locale;

/** A column's type without its width. */
enum Kind {
    BOOLEAN,
    INTEGER,
    DECIMAL,
    DATE,
    TEXT;

    static Kind of(ColumnType type) {
        return switch (type) {
            case ColumnType.Bool _ -> BOOLEAN;
            case ColumnType.Int _ -> INTEGER;
            case ColumnType.Decimal _ -> DECIMAL;
            case ColumnType.Date _ -> DATE;
            case ColumnType.Text _ -> TEXT;
        };
    }

    /** As {@code --type} spells it. */
    String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
