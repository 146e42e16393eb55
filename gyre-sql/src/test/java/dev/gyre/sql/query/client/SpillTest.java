package dev.gyre.sql.query.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.sql.query.client.ClientOperator.Fold;
import dev.gyre.sql.query.client.ClientOperator.Order;
import dev.gyre.sql.query.client.ClientOperator.Over;
import dev.gyre.sql.query.client.ClientOperator.Receive;
import dev.gyre.sql.query.expr.Distribution;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Reducer;
import dev.gyre.sql.query.result.NamelessFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** With little memory, the operators give what they give with plenty, and write nothing that can be read. */
class SpillTest {
    private static final Receive LEFT = new Receive(0, 2), RIGHT = new Receive(1, 2);
    private static final Formula TRUE = Formula.of(List.of(new Exprs().truth(true)));

    private final ByteArrayOutputStream written = new ByteArrayOutputStream();

    private static RowStream part(int part) {
        Random random = new Random(part);
        List<List<@Nullable Object>> rows = new ArrayList<>();
        while (rows.size() < 400) {
            rows.add(new ArrayList<>());
            rows.getLast().add(random.nextInt(20) == 0 ? null : BigInteger.valueOf(random.nextInt(200) - 50L * part));
            rows.getLast().add("secret" + random.nextInt(3));
        }
        return RowStream.of(rows);
    }

    private List<String> run(ClientOperator operator, long memory) throws IOException {
        List<String> rows = new ArrayList<>();
        try (Workspace workspace = new Workspace(memory, content -> {
            ByteArrayOutputStream file = new ByteArrayOutputStream();
            content.accept(file);
            file.writeTo(written);
            return NamelessFile.of(file::writeTo);
        })) {
            operator.rows(new Evaluation(SpillTest::part, workspace))
                    .forEach(row -> rows.add(row.stream()
                            .map(value -> value instanceof Distribution all
                                    ? all.counts().toString()
                                    : String.valueOf(value))
                            .toList()
                            .toString()));
        }
        return rows;
    }

    private List<String> spilled(ClientOperator operator) throws IOException {
        written.reset();
        List<String> rows = run(operator, 30_000);
        assertThat(written.toString(StandardCharsets.ISO_8859_1)).isNotEmpty().doesNotContain("secret");
        return rows;
    }

    @Test
    void keepsTheOrder() throws IOException {
        for (ClientOperator operator : List.of(
                new ClientOperator.Sort(LEFT, List.of(new Order(true, false)), Long.MAX_VALUE),
                new ClientOperator.Distinct(LEFT),
                new ClientOperator.Group(LEFT, 1, List.of(new Fold(Reducer.MAX, Over.ALL_VALUES))),
                new ClientOperator.Group(LEFT, 1, List.of(new Fold(Reducer.SUM, Over.ONE_FOR_EACH_DISTINCT_VALUE))),
                new ClientOperator.Group(LEFT, 1, List.of(new Fold(Reducer.COLLECT, Over.ALL_VALUES))))) {
            assertThat(spilled(operator)).isEqualTo(run(operator, 1 << 30));
        }
    }

    @Test
    void joinsInSeveralPasses() throws IOException {
        for (HashJoin.Kind kind : HashJoin.Kind.values()) {
            HashJoin join = new HashJoin(kind, LEFT, RIGHT, List.of(0), List.of(0), TRUE);
            assertThat(spilled(join)).containsExactlyInAnyOrderElementsOf(run(join, 1 << 30));
        }
    }

    @Test
    void refusesWhatMustBeInMemoryTogether() {
        WindowPass window =
                new WindowPass(LEFT, 0, List.of(), new WindowPass.Frame(WindowPass.Unit.ROWS, null, null), List.of());
        assertThatThrownBy(() -> run(window, 30_000)).hasMessageContaining("one partition of a window");
        Apply search = new Apply(
                LEFT,
                new HashJoin(HashJoin.Kind.INNER, new ClientOperator.Outer(1), RIGHT, List.of(0), List.of(0), TRUE),
                List.of(0),
                true);
        assertThatThrownBy(() -> run(search, 30_000)).hasMessageContaining("a correlated subquery");
    }
}
