package dev.gyre.dist;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.util.List;

/** The README's first query, and its answer worked out in the clear. */
final class MainJob {
    static final String ARGUMENTS =
            "try examples/orders.csv \"SELECT COUNT(*), SUM(total) FROM orders WHERE items >= 3 AND NOT returned\"";

    private MainJob() {}

    /** The line under the header. */
    static String answer() throws IOException {
        List<List<String>> rows = Files.readAllLines(Checkout.ROOT.resolve("examples/orders.csv")).stream()
                .map(line -> List.of(line.split(",", -1)))
                .toList();
        List<String> header = rows.getFirst();
        List<BigDecimal> totals = rows.stream()
                .skip(1)
                .filter(row -> Integer.parseInt(row.get(header.indexOf("items"))) >= 3)
                .filter(row -> !Boolean.parseBoolean(row.get(header.indexOf("returned"))))
                .map(row -> new BigDecimal(row.get(header.indexOf("total"))))
                .toList();
        return totals.size() + "," + totals.stream().reduce(BigDecimal.ZERO, BigDecimal::add);
    }
}
