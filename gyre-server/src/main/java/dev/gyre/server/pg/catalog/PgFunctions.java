package dev.gyre.server.pg.catalog;

import static dev.gyre.server.pg.catalog.PgValues.array;
import static dev.gyre.server.pg.catalog.PgValues.integer;
import static dev.gyre.server.pg.catalog.PgValues.text;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The functions and casts that clients use on the catalog. */
final class PgFunctions {
    static final Set<String> AGGREGATES =
            Set.of("count", "min", "max", "sum", "bool_and", "bool_or", "array_agg", "string_agg", "json_agg");

    private PgFunctions() {}

    /** Each row holds the aggregate's arguments. */
    static @Nullable Object aggregate(String name, List<List<@Nullable Object>> rows) {
        List<Object> values = rows.stream()
                .<@Nullable Object>map(List::getFirst)
                .flatMap(Stream::ofNullable)
                .toList();
        if (name.equals("count")) {
            return (long) values.size();
        }
        return values.isEmpty()
                ? null
                : switch (name) {
                    case "min" -> Collections.min(values, PgValues::compare);
                    case "max" -> Collections.max(values, PgValues::compare);
                    case "sum" -> values.stream().map(PgValues::number).reduce(BigDecimal.ZERO, BigDecimal::add);
                    case "bool_and" -> values.stream().allMatch(PgValues::truth);
                    case "bool_or" -> values.stream().anyMatch(PgValues::truth);
                    case "string_agg" ->
                        join(values, String.valueOf(rows.getFirst().getLast()));
                    case "array_agg" -> values;
                    default -> throw missing(name);
                };
    }

    static @Nullable Object call(String name, List<@Nullable Object> arguments, SystemTables catalog) {
        List<Object> given = arguments.stream().flatMap(Stream::ofNullable).toList();
        return switch (name) {
            case "coalesce" -> given.isEmpty() ? null : given.getFirst();
            case "concat" -> join(given, "");
            case "nullif" ->
                PgValues.isTrue(PgValues.operate("=", arguments.getFirst(), arguments.getLast()))
                        ? null
                        : arguments.getFirst();
            case "format_type" ->
                arguments.getFirst() == null
                        ? null
                        : formatType(integer(given.getFirst()), given.size() > 1 ? integer(given.get(1)) : -1);
            default -> given.size() < arguments.size() ? null : strict(name, given, catalog);
        };
    }

    /** A function that gives NULL if an argument is NULL, where none is. */
    private static @Nullable Object strict(String name, List<Object> given, SystemTables catalog) {
        if (name.matches("has_\\w+_privilege")) {
            return text(given.getLast()).matches("(?i).*(select|usage|connect).*");
        } else if (name.matches("pg_\\w+_is_visible|pg_has_role")) {
            return true;
        } else if (name.matches("\\w+_description|pg_get_\\w*(def|expr|sequence)")) {
            return null;
        }
        return switch (name) {
            case "version" -> "PostgreSQL " + SystemTables.VERSION + ", Gyre's proxy";
            case "current_user",
                    "session_user",
                    "current_role",
                    "user",
                    "pg_get_userbyid",
                    "current_database",
                    "current_catalog" -> SystemTables.NAME;
            case "current_schema" -> "public";
            case "current_schemas" ->
                PgValues.truth(given.getFirst()) ? List.of("pg_catalog", "public") : List.of("public");
            case "current_setting" -> catalog.setting(text(given.getFirst()));
            case "set_config" -> given.get(1);
            case "pg_backend_pid" -> 0L;
            case "pg_is_in_recovery", "pg_relation_is_publishable", "pg_is_other_temp_schema" -> false;
            case "pg_encoding_to_char", "getdatabaseencoding", "pg_client_encoding" -> "UTF8";
            case "pg_tablespace_location" -> "";
            case "pg_table_size", "pg_relation_size", "pg_total_relation_size" -> catalog.bytes(given.getFirst());
            case "pg_database_size" -> catalog.bytes(null);
            case "pg_size_pretty" ->
                integer(given.getFirst()) < 10 << 20
                        ? (integer(given.getFirst()) >> 10) + " kB"
                        : (integer(given.getFirst()) >> 20) + " MB";
            case "to_regclass" -> catalog.relation(given.getFirst()).orElse(null);
            case "to_regtype" -> type(given.getFirst()).orElse(null);
            case "lower" -> text(given.getFirst()).toLowerCase(Locale.ROOT);
            case "upper" -> text(given.getFirst()).toUpperCase(Locale.ROOT);
            case "trim" -> text(given.getFirst()).strip();
            case "length" -> text(given.getFirst()).codePoints().count();
            case "replace" -> text(given.getFirst()).replace(text(given.get(1)), text(given.get(2)));
            case "substring", "substr" ->
                substring(
                        text(given.getFirst()),
                        integer(given.get(1)),
                        given.size() > 2 ? integer(given.get(2)) : Integer.MAX_VALUE);
            case "like_escape" -> likeEscape(text(given.getFirst()), text(given.get(1)));
            case "quote_ident" -> quote(text(given.getFirst()));
            case "array_to_string" -> join(array(given.getFirst()), text(given.get(1)));
            case "array_upper", "array_length", "cardinality" ->
                (long) array(given.getFirst()).size();
            case "array_element" -> {
                List<?> items = array(given.getFirst());
                long index = integer(given.get(1));
                yield index >= 1 && index <= items.size() ? items.get((int) index - 1) : null;
            }
            default -> throw missing(name);
        };
    }

    /** The rows of a function in {@code FROM}. */
    static List<?> rows(String name, List<@Nullable Object> arguments) {
        List<Object> given = arguments.stream().flatMap(Stream::ofNullable).toList();
        if (given.size() < arguments.size() || name.startsWith("pg_") || name.equals("aclexplode")) {
            return List.of();
        } else if (name.equals("unnest")) {
            return array(given.getFirst());
        } else if (name.equals("generate_series") && given.size() == 2) {
            PgRelation.requireSmall(Math.subtractExact(integer(given.get(1)), integer(given.get(0))));
            return LongStream.rangeClosed(integer(given.get(0)), integer(given.get(1)))
                    .boxed()
                    .toList();
        }
        throw missing(name);
    }

    static Object cast(Object value, String type, SystemTables catalog) {
        return switch (type) {
            case "array" -> array(value);
            case "bool", "boolean" -> PgValues.truth(value);
            case "oid", "int", "int2", "int4", "int8", "smallint", "integer", "bigint" -> integer(value);
            case "numeric", "decimal", "float4", "float8", "real", "double" -> PgValues.number(value);
            case "regclass" ->
                catalog.relation(value)
                        .orElseThrow(() -> new GyreException(ErrorCode.UNDEFINED_TABLE, "there is no table " + value));
            case "regtype" ->
                type(value).orElseThrow(() -> new GyreException(ErrorCode.INVALID_VALUE, "there is no type " + value));
            case "regnamespace" -> SystemTables.namespace(value);
            default -> value instanceof Boolean ? value.toString() : text(value);
        };
    }

    static String quote(String name) {
        return name.matches("[a-z_][a-z0-9_]*") ? name : '"' + name.replace("\"", "\"\"") + '"';
    }

    private static Optional<PgValues.Reg> type(Object name) {
        return Stream.of(PgType.values())
                .filter(type -> List.of(type.typname(), type.spelling, String.valueOf(type.oid))
                        .contains(text(name).replace("pg_catalog.", "")))
                .findFirst()
                .map(type -> new PgValues.Reg(type.oid, type.spelling));
    }

    /** A numeric's modifier is its precision in the upper half and its scale in the lower, plus 4. */
    private static String formatType(long oid, long modifier) {
        String name = PgType.ofOid(oid).map(type -> type.spelling).orElse("???");
        return oid == PgType.NUMERIC.oid && modifier >= 4
                ? name + "(" + ((modifier - 4) >> 16) + "," + ((modifier - 4) & 0xFFFF) + ")"
                : name;
    }

    /** A pattern of {@code LIKE} with a backslash in place of its own escape. */
    private static String likeEscape(String pattern, String escape) {
        return Pattern.compile("(?s)" + (escape.isEmpty() ? "(?!)" : Pattern.quote(escape)) + "(.)|(\\\\)")
                .matcher(pattern)
                .replaceAll("\\\\$1$2");
    }

    private static String substring(String text, long from, long length) {
        int start = Math.clamp(from - 1, 0, text.length());
        return text.substring(start, Math.clamp(from - 1 + length, start, text.length()));
    }

    private static String join(List<?> values, String between) {
        return values.stream().flatMap(Stream::ofNullable).map(PgValues::text).collect(Collectors.joining(between));
    }

    private static GyreException missing(String name) {
        return new GyreException(
                ErrorCode.UNDEFINED_FUNCTION,
                "the proxy has no function " + name + " for a query of the catalog, or for one with no table");
    }
}
