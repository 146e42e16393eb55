package dev.gyre.sql.csv;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.sql.Cell;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.table.ColumnFit;
import dev.gyre.sql.table.Dictionary;
import dev.gyre.sql.table.Limits;
import dev.gyre.sql.table.Names;
import dev.gyre.sql.table.Schema;
import dev.gyre.sql.table.TableSource;
import dev.gyre.sql.table.Vocabulary;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** {@link TypedRows} under a schema. As for CSV, opening reads them twice: to size the types, and to check every value. */
final class TypedTable implements TableSource {
    private final TypedRows source;
    private final boolean tight;
    private final List<Integer> positions = new ArrayList<>();
    private final List<TypedColumn> columns = new ArrayList<>();
    private final Schema schema;
    private final Vocabulary vocabulary;
    private long rows;

    TypedTable(
            TypedRows source,
            SequencedMap<Integer, ColumnSelection.Choice> chosen,
            CsvOptions options,
            Predicate<String> needed,
            boolean appending)
            throws IOException {
        this.source = source;
        tight = options.narrow() && !appending;
        // A type that was inferred from earlier rows is nobody's word that later ones may be rounded.
        boolean textSchema = options.schema().isPresent()
                && !SchemaFile.isTable(options.schema().get());
        Set<String> typed = options.types().keySet().stream().map(Names::fold).collect(Collectors.toSet());
        List<String> folded = source.names().stream().map(Names::fold).toList();
        chosen.forEach((position, choice) -> {
            try {
                String name = folded.get(position);
                if (name.isEmpty()
                        || name.length() > Limits.NAME_LENGTH
                        || folded.indexOf(name) != folded.lastIndexOf(name)) {
                    throw source.unreadable(
                            position, "needs a name of its own, of 1 to " + Limits.NAME_LENGTH + " characters");
                }
                columns.add(new TypedColumn(choice, source.kind(position), textSchema || typed.contains(name)));
                positions.add(position);
            } catch (GyreException e) {
                if (needed.test(choice.name())) {
                    throw e;
                }
                options.notes().accept(e.reason() + "; the query does not use this column");
            }
        });
        if (columns.isEmpty() || columns.size() > Limits.COLUMNS) {
            throw new GyreException(
                    ErrorCode.LIMIT_EXCEEDED,
                    source.name() + " has " + columns.size() + " columns; the limit is 1 to " + Limits.COLUMNS);
        }
        source.forEach(positions, this::measure);
        schema = new Schema(columns.stream()
                .map(column -> column.column(Sizing.of(options)))
                .toList());
        vocabulary = new Vocabulary(schema);
        gather(vocabulary);
    }

    private void measure(List<TypedValue> row) {
        rows++;
        for (int i = 0; i < row.size(); i++) {
            try {
                columns.get(i).add(row.get(i));
            } catch (ColumnFit.Mismatch e) {
                throw refusal(e, rows, i);
            }
        }
    }

    private void gather(Vocabulary words) throws IOException {
        visit(row -> words.add(row, column -> name() + ", column " + columns.get(column).name));
    }

    private void visit(Consumer<? super List<Cell>> action) throws IOException {
        long[] done = {0};
        source.forEach(positions, values -> {
            done[0]++;
            Cell[] row = new Cell[values.size()];
            for (int i = 0; i < row.length; i++) {
                try {
                    row[i] = columns.get(i).cell(values.get(i), schema.column(i));
                } catch (ColumnFit.Mismatch e) {
                    throw refusal(e, done[0], i);
                }
            }
            action.accept(List.of(row));
        });
    }

    private GyreException refusal(ColumnFit.Mismatch problem, long row, int column) {
        return problem.at(
                name(),
                row,
                columns.get(column).name,
                Remedy.of("encrypt all the rows under a type that holds it", Remedy.Setting.TYPE));
    }

    @Override
    public String name() {
        return source.name();
    }

    @Override
    public Schema schema() {
        return schema;
    }

    @Override
    public long rows() {
        return rows;
    }

    @Override
    public Dictionary dictionary(int column) {
        return tight && columns.get(column).declared.type() == null
                ? Dictionary.tight(vocabulary.words(column))
                : new Dictionary(vocabulary.words(column), 0);
    }

    @Override
    public void forEach(Consumer<? super List<Cell>> action) {
        try {
            visit(action);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
