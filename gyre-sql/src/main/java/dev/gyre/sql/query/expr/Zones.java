package dev.gyre.sql.query.expr;

import dev.gyre.sql.table.Times;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.Optional;

/** Moves between instants and the clocks of a named time zone. Both are whole seconds since 1970 began. */
public final class Zones {
    private Zones() {}

    /**
     * The zone of a name such as Europe/Oslo or UTC, in any case. Databases disagree on the sign of a bare offset, and on
     * whether CET and its like have summer time, so those name none.
     */
    public static Optional<String> named(String name) {
        return ZoneId.getAvailableZoneIds().stream()
                .filter(zone -> zone.equalsIgnoreCase(name) && !zone.matches("[A-Z]ET"))
                .findAny();
    }

    /** What to add to an instant to get the zone's clock. */
    static BigInteger clock(BigInteger instant, String zone) {
        return BigInteger.valueOf(rules(zone)
                .getOffset(Times.clock(new BigDecimal(instant)).toInstant(ZoneOffset.UTC))
                .getTotalSeconds());
    }

    /** What to add to the zone's clock to get the instant. A time that is skipped or repeated is taken at the smaller offset. */
    static BigInteger instant(BigInteger clock, String zone) {
        LocalDateTime local = Times.clock(new BigDecimal(clock));
        ZoneOffsetTransition change = rules(zone).getTransition(local);
        return BigInteger.valueOf(
                -(change == null
                        ? rules(zone).getOffset(local).getTotalSeconds()
                        : Math.min(
                                change.getOffsetBefore().getTotalSeconds(),
                                change.getOffsetAfter().getTotalSeconds())));
    }

    private static ZoneRules rules(String zone) {
        try {
            return ZoneId.of(zone).getRules();
        } catch (DateTimeException e) {
            throw Values.damaged("a time zone that this Java lacks");
        }
    }
}
