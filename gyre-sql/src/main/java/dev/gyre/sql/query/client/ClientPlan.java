package dev.gyre.sql.query.client;

import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * How the key holder gets from the server's rows to the answer. It is stored in the result file, so decryption needs
 * neither the table nor a planner.
 *
 * @param domains for each of the server's columns that holds codes, the text that the codes stand for
 * @param root gives rows that begin with the answer's values; sort keys may follow
 * @param tested the table's text columns whose comparisons a scan has left to the key holder
 */
public record ClientPlan(
        Map<Integer, TextDomain> domains, ClientOperator root, List<AnswerColumn> answer, List<Integer> tested) {
    public ClientPlan(Map<Integer, TextDomain> domains, ClientOperator root, List<AnswerColumn> answer) {
        this(domains, root, answer, List.of());
    }

    /** The same plan, with these columns as the {@link #tested} ones. */
    public ClientPlan testing(List<Integer> columns) {
        return new ClientPlan(domains, root, answer, columns);
    }

    /** How many columns the server's rows have. */
    public int columns() {
        return operators().getFirst().width();
    }

    /** The operators, in the order in which a row meets them. */
    public List<ClientOperator> operators() {
        return Stream.iterate(root, Objects::nonNull, ClientOperator::source)
                .toList()
                .reversed();
    }

    /** Whether the answer's rows are groups. */
    public boolean groups() {
        return operators().stream().anyMatch(ClientOperator.Group.class::isInstance);
    }

    /** The table's columns whose dictionaries decryption needs, in order. */
    public List<Integer> dictionaries() {
        Stream<Integer> coded = domains.values().stream()
                .flatMap(domain -> domain.parts().stream())
                .map(TextDomain.Part::column);
        return Stream.concat(coded, tested.stream()).distinct().sorted().toList();
    }

    /**
     * The answer's rows, with one value for each {@link AnswerColumn}. The server's rows are read only as they are needed.
     *
     * @param server decrypted, and with text in the place of codes
     */
    public Iterator<List<@Nullable Object>> run(Iterator<List<@Nullable Object>> server) {
        return root.rows(StreamSupport.stream(Spliterators.spliteratorUnknownSize(server, Spliterator.ORDERED), false))
                .<List<@Nullable Object>>map(row -> row.subList(0, answer.size()))
                .iterator();
    }
}
