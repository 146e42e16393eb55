package dev.gyre.sql.query.client;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * How the key holder reads one part of a result, which is what the server computed of one table.
 *
 * @param domains for each of the server's columns that holds codes, the text that the codes stand for
 * @param root a chain of operators from the server's rows, decrypted and with text in the place of codes, to the part's
 * @param tested the table's text columns whose comparisons a scan has left to the key holder
 */
public record PartPlan(Map<Integer, TextDomain> domains, ClientOperator root, List<Integer> tested) {
    /** The same plan, with these columns as the {@link #tested} ones. */
    public PartPlan testing(List<Integer> columns) {
        return new PartPlan(domains, root, columns);
    }

    /** How many columns the server's rows have. */
    public int columns() {
        return root.inOrder().getFirst().width();
    }

    /** Whether the part's rows are groups. */
    public boolean groups() {
        return root.inOrder().stream().anyMatch(ClientOperator.Group.class::isInstance);
    }

    /** The table's columns whose dictionaries decryption needs, in order. */
    public List<Integer> dictionaries() {
        Stream<Integer> coded = domains.values().stream()
                .flatMap(domain -> domain.parts().stream())
                .map(TextDomain.Part::column);
        return Stream.concat(coded, tested.stream()).distinct().sorted().toList();
    }
}
