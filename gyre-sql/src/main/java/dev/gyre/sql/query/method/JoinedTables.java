package dev.gyre.sql.query.method;

import dev.gyre.Ciphertext;
import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.IntType;
import dev.gyre.sql.query.plan.Catalog;
import dev.gyre.sql.query.plan.ClearJoin;
import dev.gyre.sql.query.plan.JoinedColumn;
import dev.gyre.sql.query.plan.QueryPlan;
import dev.gyre.sql.table.ColumnData;
import dev.gyre.sql.table.ColumnPlanes;
import dev.gyre.sql.table.Table;
import dev.gyre.sql.table.TableFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The encrypted columns of the tables that a fragment joins. Each is read whole when it is first needed, and kept as it is stored. */
public final class JoinedTables {
    private final Map<Integer, Table> tables;
    private final Map<List<Integer>, ColumnData.Encrypted> read = new HashMap<>();
    private final Map<List<Integer>, List<ColumnPlanes>> planes = new HashMap<>();

    /** @param tables by their places in the statement */
    public JoinedTables(Map<Integer, Table> tables) {
        this.tables = tables;
    }

    public synchronized ColumnData.Encrypted read(JoinedColumn column) throws IOException {
        List<Integer> key = List.of(column.source().table(), column.column());
        ColumnData.Encrypted whole = read.get(key);
        if (whole == null) {
            List<ColumnData.Encrypted> groups = new ArrayList<>();
            for (TableFile file : files(column.source())) {
                for (int group = 0; group < file.groups(); group++) {
                    groups.add((ColumnData.Encrypted) file.read(group, column.column()));
                }
            }
            if (groups.isEmpty()) {
                // No row has a partner, so only the types matter.
                groups.add(new ColumnData.Encrypted(
                        Ciphertext.clear(
                                column.source()
                                        .catalog()
                                        .column(column.column())
                                        .type()
                                        .intType(),
                                new long[1]),
                        Ciphertext.clear(IntType.BOOLEAN, new long[1])));
            }
            whole = ColumnData.Encrypted.concat(groups);
            read.put(key, whole);
        }
        return whole;
    }

    /** A column's planes, for each of its table's row groups that has rows. */
    public synchronized List<ColumnPlanes> planes(ClearJoin.Source table, int column) throws IOException {
        List<Integer> key = List.of(table.table(), column);
        List<ColumnPlanes> groups = planes.get(key);
        if (groups == null) {
            groups = new ArrayList<>();
            for (TableFile file : files(table)) {
                for (int group = 0; group < file.groups(); group++) {
                    if (file.rows(group) > 0) {
                        groups.add(file.planes(group, column));
                    }
                }
            }
            planes.put(key, groups);
        }
        return groups;
    }

    /** Refuses a plan that reads joined text whose codes are for several dictionaries. */
    public void requireOneDictionary(QueryPlan plan) {
        Catalog table = plan.table();
        table.joined().forEach((id, column) -> {
            if (table.column(id).hasDictionary()) {
                Objects.requireNonNull(dictionaryOf(column));
            }
        });
    }

    /** The one file whose dictionary a text column's codes are for. */
    public TableFile dictionaryOf(JoinedColumn column) {
        if (files(column.source()).size() > 1) {
            throw new GyreException(
                    ErrorCode.NOT_SUPPORTED,
                    "the server cannot join the text of " + column.source().name()
                            + ", whose files or appends have a dictionary each; rewrite it as one file, or make the column an enum");
        }
        return files(column.source()).getFirst();
    }

    private List<TableFile> files(ClearJoin.Source table) {
        return Objects.requireNonNull(tables.get(table.table())).files();
    }
}
