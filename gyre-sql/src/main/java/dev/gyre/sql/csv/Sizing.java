package dev.gyre.sql.csv;

import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.table.ColumnType;
import dev.gyre.sql.table.Limits;
import dev.gyre.sql.table.Width;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.stream.IntStream;

/** How closely an inferred type follows the data. The server reads every type, so this is what it learns from them. */
enum Sizing {
    /** What a database's DDL would say: one of a few sizes, signed, and nullable. */
    STANDARD,
    /** The tightest type that holds the data, in whole blocks. */
    NARROW;

    static Sizing of(CsvOptions options) {
        return options.narrow() ? NARROW : STANDARD;
    }

    boolean nullable(boolean hasNull) {
        return hasNull || this == STANDARD;
    }

    Width number(BigInteger min, BigInteger max) {
        return width(min, max, 8, 16, 32, 64, 128);
    }

    /** For days since 1970-01-01. */
    Width date(BigInteger min, BigInteger max) {
        return width(min, max, 16, 24);
    }

    /** For so many distinct values, which take so many bytes. */
    ColumnType.Text text(int words, long bytes) {
        ColumnType.Text tight = ColumnType.Text.holding(words);
        if (this == NARROW) {
            return tight;
        }
        ColumnType.Text standard = new ColumnType.Text(4 * Math.ceilDiv(tight.bits(), 4));
        while (standard.room() < bytes && standard.bits() < Limits.CODE_BITS) {
            standard = new ColumnType.Text(standard.bits() + 4);
        }
        return standard;
    }

    private Width width(BigInteger min, BigInteger max, int... standardBits) {
        return IntStream.of(standardBits)
                .mapToObj(bits -> new Width(bits, true))
                .filter(width -> this == STANDARD && width.holds(min) && width.holds(max))
                .findFirst()
                .orElse(Width.covering(min, max));
    }

    /** For seconds since 1970, which need so many places. The smaller standard size holds the years 1902 to 2037. */
    ColumnType.Timestamp timestamp(BigDecimal first, BigDecimal last, int places, boolean zoned) {
        int scale = this == NARROW ? places : 3 * Math.ceilDiv(places, 3);
        Width width = width(
                first.setScale(scale).unscaledValue(),
                last.setScale(scale).unscaledValue(),
                32 + 10 * scale / 3,
                anyTime(scale).bits());
        return new ColumnType.Timestamp(width, scale, zoned);
    }

    /** What holds any time in the years 1 to 9999, to so many places. */
    static Width anyTime(int scale) {
        return new Width(40 + 10 * Math.ceilDiv(scale, 3), true);
    }

    /** For texts of which the longest has so many bytes. */
    ColumnType.Varchar varchar(int longest) {
        int standard = 16;
        while (standard < longest) {
            standard *= 4;
        }
        return new ColumnType.Varchar(this == NARROW ? longest : standard);
    }
}
