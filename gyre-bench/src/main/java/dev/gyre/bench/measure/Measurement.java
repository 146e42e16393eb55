package dev.gyre.bench.measure;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.SequencedMap;
import java.util.stream.Collectors;

/**
 * One row of a benchmark's report.
 *
 * @param batch the size of one timed call
 * @param perSecond units of work a second; the suite says what a unit is
 * @param details further figures, by their names in JSON
 */
public record Measurement(
        String name, String device, long batch, double perSecond, SequencedMap<String, Number> details) {
    /** A call of size {@code batch} that did {@code units} of work in {@code seconds}. */
    public static Measurement of(String name, String device, long batch, double units, double seconds) {
        return new Measurement(name, device, batch, units / seconds, new LinkedHashMap<>())
                .with("milliseconds", seconds * 1e3);
    }

    public Measurement with(String detail, Number value) {
        SequencedMap<String, Number> more = new LinkedHashMap<>(details);
        more.put(detail, value);
        return new Measurement(name, device, batch, perSecond, Collections.unmodifiableSequencedMap(more));
    }

    public String toJson() {
        return String.format(
                Locale.ROOT,
                "{\"name\": \"%s\", \"device\": \"%s\", \"batch\": %d, \"per_second\": %s%s}",
                name,
                device.replaceAll("[\"\\\\]", "\\\\$0"),
                batch,
                format(perSecond),
                joinDetails(", \"%s\": %s"));
    }

    public String toText() {
        return String.format(
                Locale.ROOT,
                "%-26s %-8s batch %-8d %,20.1f a second%s",
                name,
                device,
                batch,
                perSecond,
                joinDetails("  %s=%s"));
    }

    private String joinDetails(String pattern) {
        return details.entrySet().stream()
                .map(detail -> pattern.formatted(detail.getKey(), format(detail.getValue())))
                .collect(Collectors.joining());
    }

    private static String format(Number value) {
        return value instanceof Double real
                ? new BigDecimal(real, new MathContext(6)).toPlainString()
                : value.toString();
    }
}
