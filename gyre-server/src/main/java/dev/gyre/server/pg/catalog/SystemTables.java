package dev.gyre.server.pg.catalog;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.server.api.ColumnInfo;
import dev.gyre.server.api.TableInfo;
import dev.gyre.server.pg.catalog.PgValues.Reg;
import dev.gyre.sql.table.Names;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The system tables of a database that holds an owner's tables in its schema {@code public}. One query uses it. */
public final class SystemTables {
    /** The release of PostgreSQL whose catalog this follows. Clients word their queries by it. */
    public static final String VERSION = "15.0";

    /** Of the one database, and of its one user. */
    public static final String NAME = "gyre";

    private static final long USER = 10;
    private static final long PUBLIC = 2200;
    private static final long PG_CATALOG = 11;
    private static final long HEAP = 2;
    private static final long DEFAULT_COLLATION = 100;
    private static final long FIRST_TABLE = 16_384;
    private static final Map<Long, String> SCHEMAS =
            new TreeMap<>(Map.of(PG_CATALOG, "pg_catalog", PUBLIC, "public", 13_000L, "information_schema"));

    private record Attribute(long relation, String table, long number, ColumnInfo column, PgType type) {
        long precision() {
            return BigInteger.ONE
                    .shiftLeft(Math.clamp(column.bits() - 1, 0, 256))
                    .toString()
                    .length();
        }

        long modifier() {
            return type == PgType.NUMERIC ? (Math.max(precision(), column.scale()) << 16 | column.scale()) + 4 : -1;
        }
    }

    private final Supplier<List<TableInfo>> source;
    private final Map<String, String> settings;
    private final Map<String, PgRelation> made = new HashMap<>();
    private @Nullable Map<Long, TableInfo> tables;

    /** The tables are asked for at most once, and only if the query needs them. */
    public SystemTables(Supplier<List<TableInfo>> source, Map<String, String> settings) {
        this.source = source;
        this.settings = settings;
    }

    /** As in PostgreSQL, a table of the owner's whose name starts with {@code pg_} needs {@code public.} before it. */
    static boolean isSystem(List<String> name) {
        return name.size() == 1
                ? name.getFirst().startsWith("pg_")
                : name.get(name.size() - 2).matches("pg_catalog|information_schema");
    }

    public String setting(String name) {
        return Optional.ofNullable(settings.get(name))
                .orElseThrow(() -> new GyreException(ErrorCode.NOT_FOUND, "there is no setting " + name));
    }

    PgRelation table(String name) {
        return made.computeIfAbsent(name, this::make);
    }

    /** A table by its name or its number. All system tables share one number, since nothing describes them. */
    Optional<Reg> relation(Object name) {
        String wanted = Names.fold(name.toString().replaceAll("^\"?public\"?\\.|\"", ""));
        if (wanted.startsWith("pg_") || wanted.equals("0")) {
            return Optional.of(new Reg(0, wanted));
        }
        return tables().entrySet().stream()
                .filter(table -> wanted.equals(table.getKey().toString())
                        || wanted.equals(Names.fold(table.getValue().name().replace("\"", ""))))
                .findFirst()
                .map(table -> new Reg(
                        table.getKey(), PgFunctions.quote(table.getValue().name())));
    }

    static Reg namespace(Object name) {
        return SCHEMAS.entrySet().stream()
                .filter(schema -> name.equals(schema.getKey()) || name.equals(schema.getValue()))
                .findFirst()
                .map(schema -> new Reg(schema.getKey(), schema.getValue()))
                .orElseThrow(() -> new GyreException(ErrorCode.NOT_FOUND, "there is no schema " + name));
    }

    /** The size of one table, or of all. */
    long bytes(@Nullable Object name) {
        Optional<Long> oid = Optional.ofNullable(name).flatMap(this::relation).map(Reg::oid);
        return tables().entrySet().stream()
                .filter(table -> name == null || oid.equals(Optional.of(table.getKey())))
                .mapToLong(table -> table.getValue().bytes())
                .sum();
    }

    /** By numbers that come from the names, so that they stay the same while other tables come and go. */
    private Map<Long, TableInfo> tables() {
        if (tables == null) {
            tables = new LinkedHashMap<>();
            for (TableInfo table : source.get()) {
                long oid = FIRST_TABLE + (table.name().hashCode() & 0x3FFF_FFFF);
                while (tables.putIfAbsent(oid, table) != null) {
                    oid++;
                }
            }
        }
        return tables;
    }

    private List<Attribute> attributes() {
        List<Attribute> all = new ArrayList<>();
        tables().forEach((oid, table) -> {
            long number = 0;
            for (ColumnInfo column : table.columns()) {
                all.add(new Attribute(oid, table.name(), ++number, column, PgType.of(column.type(), column.bits())));
            }
        });
        return all;
    }

    private PgRelation make(String name) {
        return switch (name) {
            case "pg_namespace" ->
                rows(
                        SCHEMAS.entrySet(),
                        "oid nspname nspowner nspacl",
                        schema -> row(schema.getKey(), schema.getValue(), USER, null));
            case "pg_class" ->
                rows(
                        tables().entrySet(),
                        "oid relname reltuples relnatts relnamespace relowner relam relkind relpersistence relreplident relispopulated relacl reloptions relpartbound",
                        table -> row(
                                table.getKey(),
                                table.getValue().name(),
                                table.getValue().rows(),
                                (long) table.getValue().columns().size(),
                                PUBLIC,
                                USER,
                                HEAP,
                                "r",
                                "p",
                                "d",
                                true,
                                null,
                                null,
                                null),
                        "reltype reloftype reltablespace reltoastrelid relchecks relpages",
                        "relhasindex relisshared relhasrules relhastriggers relhassubclass relrowsecurity relforcerowsecurity relispartition");
            case "pg_attribute" ->
                rows(
                        attributes(),
                        "attrelid attname attnum atttypid attlen atttypmod attnotnull attcollation attidentity attgenerated attcompression attstorage attstattarget attislocal attacl attoptions attfdwoptions",
                        each -> row(
                                each.relation,
                                each.column.name(),
                                each.number,
                                (long) each.type.oid,
                                (long) each.type.length,
                                each.modifier(),
                                !each.column.nullable(),
                                collation(each.type),
                                "",
                                "",
                                "",
                                "p",
                                -1L,
                                true,
                                null,
                                null,
                                null),
                        "attndims attinhcount",
                        "atthasdef attisdropped atthasmissing");
            case "pg_type" ->
                rows(
                        List.of(PgType.values()),
                        "oid typname typlen typcategory typcollation typinput typnamespace typowner typtype typdelim typtypmod typisdefined typdefault",
                        type -> row(
                                (long) type.oid,
                                type.typname(),
                                (long) type.length,
                                type.category,
                                collation(type),
                                type.typname() + "in",
                                PG_CATALOG,
                                USER,
                                "b",
                                ",",
                                -1L,
                                true,
                                null),
                        "typrelid typelem typarray typbasetype typndims",
                        "typnotnull");
            case "pg_database" ->
                rows(
                        List.of(NAME),
                        "oid datname datdba encoding datlocprovider datcollate datctype datallowconn datconnlimit dattablespace datistemplate datacl",
                        _ -> row(1L, NAME, USER, 6L, "c", "C", "C", true, -1L, 1663L, false, null));
            case "pg_roles" ->
                rows(
                        List.of(NAME),
                        "oid rolname rolcanlogin rolinherit rolconnlimit",
                        _ -> row(USER, NAME, true, true, -1L),
                        "",
                        "rolsuper rolcreaterole rolcreatedb rolreplication rolbypassrls");
            case "pg_user" -> rows(List.of(NAME), "usesysid usename", _ -> row(USER, NAME), "", "usesuper usecreatedb");
            case "pg_am" -> rows(List.of(NAME), "oid amname amtype", _ -> row(HEAP, "heap", "t"));
            case "pg_tablespace" -> rows(List.of(NAME), "oid spcname spcowner", _ -> row(1663L, "pg_default", USER));
            case "pg_settings" ->
                rows(settings.entrySet(), "name setting", setting -> row(setting.getKey(), setting.getValue()));
            case "pg_tables" ->
                rows(
                        tables().values(),
                        "schemaname tablename tableowner",
                        table -> row("public", table.name(), NAME),
                        "",
                        "hasindexes hasrules hastriggers rowsecurity");
            case "schemata" ->
                rows(SCHEMAS.values(), "catalog_name schema_name schema_owner", schema -> row(NAME, schema, NAME));
            case "tables" ->
                rows(
                        tables().values(),
                        "table_catalog table_schema table_name table_type is_insertable_into",
                        table -> row(NAME, "public", table.name(), "BASE TABLE", "NO"));
            case "columns" ->
                rows(
                        attributes(),
                        "table_catalog table_schema table_name column_name ordinal_position column_default is_nullable data_type udt_name numeric_precision numeric_scale character_maximum_length",
                        each -> row(
                                NAME,
                                "public",
                                each.table,
                                each.column.name(),
                                each.number,
                                null,
                                each.column.nullable() ? "YES" : "NO",
                                each.type.spelling,
                                each.type.typname(),
                                each.type == PgType.NUMERIC ? each.precision() : null,
                                each.type.category.equals("N") ? (long) each.column.scale() : null,
                                null));
            default -> {
                // An empty answer would pass for the rows of the owner's table.
                if (tables().values().stream()
                                .anyMatch(table -> Names.fold(table.name()).equals(name))
                        && name.startsWith("pg_")) {
                    throw new GyreException(
                            ErrorCode.AMBIGUOUS_NAME,
                            "a name that starts with pg_ means a system table; for yours, write public." + name);
                }
                yield PgRelation.of(name, List.of("oid"), List.of());
            }
        };
    }

    private static long collation(PgType type) {
        return type.category.equals("S") ? DEFAULT_COLLATION : 0;
    }

    private static List<@Nullable Object> row(@Nullable Object... values) {
        return Arrays.asList(values);
    }

    private static <T> PgRelation rows(Collection<T> things, String columns, Function<T, List<@Nullable Object>> row) {
        return rows(things, columns, row, "", "");
    }

    /** A row for each thing. After its own columns come some that are always 0, and some that are always false. */
    private static <T> PgRelation rows(
            Collection<T> things,
            String columns,
            Function<T, List<@Nullable Object>> row,
            String zeros,
            String falses) {
        List<@Nullable Object> constants =
                new ArrayList<>(Collections.nCopies(words(zeros).size(), 0L));
        constants.addAll(Collections.nCopies(words(falses).size(), false));
        return PgRelation.of(
                "",
                words(columns + " " + zeros + " " + falses),
                things.stream()
                        .<List<@Nullable Object>>map(
                                thing -> PgJoin.<@Nullable Object>concat(row.apply(thing), constants))
                        .toList());
    }

    private static List<String> words(String text) {
        return Stream.of(text.split(" ")).filter(word -> !word.isEmpty()).toList();
    }
}
