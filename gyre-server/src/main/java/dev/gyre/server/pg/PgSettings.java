package dev.gyre.server.pg;

import dev.gyre.server.pg.catalog.SystemTables;
import java.util.Map;
import java.util.TreeMap;

/** One connection's settings and transaction. Clients set and show them, and they change nothing that a query does. */
final class PgSettings {
    /** The client is told these when it connects. They never change, so they stay true. */
    static final Map<String, String> REPORTED = Map.of(
            "server_version",
            SystemTables.VERSION,
            "server_encoding",
            "UTF8",
            "client_encoding",
            "UTF8",
            "DateStyle",
            "ISO, MDY",
            "IntervalStyle",
            "postgres",
            "TimeZone",
            "UTC",
            "integer_datetimes",
            "on",
            "standard_conforming_strings",
            "on",
            "is_superuser",
            "off",
            "session_authorization",
            SystemTables.NAME);

    private static final Map<String, String> FIXED = Map.of(
            "server_version_num",
            "150000",
            "transaction_read_only",
            "on",
            "default_transaction_read_only",
            "on",
            "transaction_isolation",
            "read committed",
            "default_transaction_isolation",
            "read committed",
            "search_path",
            "public",
            "max_identifier_length",
            "256",
            "max_index_keys",
            "32");

    private static final int MAX_SETTINGS = 1_000;

    private final Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    boolean inTransaction;

    PgSettings() {
        reset("all");
    }

    Map<String, String> values() {
        return values;
    }

    void set(String name, String value) {
        if (name.equalsIgnoreCase("client_encoding") && !value.matches("(?i)utf-?8|unicode|default")) {
            throw new PgError("0A000", "the proxy speaks UTF8 alone");
        } else if (values.size() >= MAX_SETTINGS) {
            throw new PgError("54000", "the limit on a connection's settings is " + MAX_SETTINGS);
        }
        values.put(name, value);
        values.putAll(REPORTED);
        values.putAll(FIXED);
    }

    void reset(String name) {
        values.keySet().removeIf(each -> name.equals("all") || each.equalsIgnoreCase(name));
        values.putIfAbsent("application_name", "");
        values.putAll(REPORTED);
        values.putAll(FIXED);
    }
}
