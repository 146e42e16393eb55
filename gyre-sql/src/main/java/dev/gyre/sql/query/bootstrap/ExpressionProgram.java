package dev.gyre.sql.query.bootstrap;

import dev.gyre.Ciphertext;
import dev.gyre.IntType;
import dev.gyre.Program;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.table.ColumnType;
import dev.gyre.sql.table.Width;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A program that computes numbers from columns that are no table's. Neither those numbers nor the encrypted columns can be NULL. */
public final class ExpressionProgram {
    /** An input that only says how many rows there are. */
    private static final String ROWS = "rows";

    private final List<RowInput> feeds = new ArrayList<>();
    private final IntFunction<Ciphertext> encrypted;
    private final Program program;

    /**
     * Each output is named by its place, and has the {@linkplain Partial#type(Range) type of its range}.
     *
     * @param encrypted the column of each secret input, by its id
     */
    public ExpressionProgram(List<Expr> numbers, IntFunction<Ciphertext> encrypted) {
        this.encrypted = encrypted;
        this.program = Program.trace(p -> {
            RowLowering lowering =
                    new RowLowering(p, id -> columnType(encrypted.apply(id).type()));
            p.boolInput(ROWS);
            for (int i = 0; i < numbers.size(); i++) {
                p.output(String.valueOf(i), lowering.number(numbers.get(i)).everyRow());
            }
            feeds.addAll(lowering.feeds());
        });
    }

    private static ColumnType columnType(IntType type) {
        return type.isBoolean() ? new ColumnType.Bool() : new ColumnType.Int(new Width(type.bits(), type.isSigned()));
    }

    public Program program() {
        return program;
    }

    /** The inputs of a run, given each row's value of any expression that is not secret. */
    public Map<String, Ciphertext> inputs(int rows, Function<Expr, List<@Nullable Object>> clear) {
        Map<String, Ciphertext> inputs = new HashMap<>(Map.of(ROWS, Ciphertext.clear(IntType.BOOLEAN, new long[rows])));
        for (RowInput feed : feeds) {
            inputs.put(
                    feed.name(),
                    feed instanceof RowInput.Stored stored
                            ? encrypted.apply(stored.column())
                            : BootstrapMethod.clearInput(feed, clear));
        }
        return inputs;
    }
}
