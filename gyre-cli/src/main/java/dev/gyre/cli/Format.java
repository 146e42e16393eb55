package dev.gyre.cli;

import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.Schema;
import java.util.List;
import java.util.Locale;

/** Quantities and schemas for people to read, the same in every locale. */
final class Format {
    private Format() {}

    static String count(long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }

    static String count(long count, String noun) {
        return count(count) + " " + noun + (count == 1 ? "" : "s");
    }

    static String bytes(long bytes) {
        int power = (63 - Long.numberOfLeadingZeros(Math.max(1, bytes))) / 10;
        return power == 0
                ? count(bytes, "byte")
                : String.format(Locale.ROOT, "%.1f %ciB", bytes / Math.pow(1024, power), "KMGTPE".charAt(power - 1));
    }

    static String seconds(double seconds) {
        if (seconds < 120) {
            return String.format(Locale.ROOT, "%.1f s", seconds);
        }
        return seconds < 7200
                ? String.format(Locale.ROOT, "%.0f min", seconds / 60)
                : String.format(Locale.ROOT, "%,.1f h", seconds / 3600);
    }

    /** A line a column, in the form that a schema file takes. */
    static List<String> columns(Schema schema) {
        int width = schema.names().stream()
                .mapToInt(String::length)
                .filter(n -> n <= 40)
                .max()
                .orElse(1);
        return schema.columns().stream().map(column -> line(column, width)).toList();
    }

    private static String line(Column column, int width) {
        String name = column.name().matches("(?s)[#\"].*") ? '"' + column.name() + '"' : column.name();
        return ("  %-" + width + "s = %s").formatted(name, column.declaration());
    }
}
