package dev.gyre.dist;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.LongSummaryStatistics;

/** The README's first query, and its answer worked out in the clear. */
final class MainJob {
    static final String ARGUMENTS =
            "try examples/loans.csv \"SELECT COUNT(*), SUM(amount) FROM loans WHERE age >= 40 AND defaulted\"";

    private MainJob() {}

    /** The line under the header. */
    static String answer() throws IOException {
        List<List<String>> rows = Files.readAllLines(Checkout.ROOT.resolve("examples/loans.csv")).stream()
                .map(line -> List.of(line.split(",", -1)))
                .toList();
        List<String> header = rows.getFirst();
        LongSummaryStatistics amounts = rows.stream()
                .skip(1)
                .filter(row -> Integer.parseInt(row.get(header.indexOf("age"))) >= 40)
                .filter(row -> Boolean.parseBoolean(row.get(header.indexOf("defaulted"))))
                .mapToLong(row -> Long.parseLong(row.get(header.indexOf("amount"))))
                .summaryStatistics();
        return amounts.getCount() + "," + amounts.getSum();
    }
}
