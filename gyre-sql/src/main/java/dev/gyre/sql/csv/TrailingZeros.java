package dev.gyre.sql.csv;

import dev.gyre.ErrorCode;
import dev.gyre.sql.Cell;
import dev.gyre.sql.table.Limits;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Finds numbers in a column that differ only in zeros at their end, as the diagnosis codes 250.1 and 250.10 do. */
final class TrailingZeros {
    /** How each number was first written. A column with more values than a dictionary holds is no list of codes. */
    private final Map<BigDecimal, Cell.Decimal> seen = new HashMap<>();

    /** Refuses a number that an earlier cell wrote with other places. */
    void add(CsvField field, String cell) throws CsvField.Misfit {
        Spelling.Reading reading = Objects.requireNonNull(field.spelling()).read(cell);
        if (seen.size() > Limits.DICTIONARY_WORDS
                || cell.indexOf('e') >= 0
                || cell.indexOf('E') >= 0
                || reading == null
                || !(reading.value() instanceof Cell.Decimal number)
                || number.value().signum() <= 0) {
            return;
        }
        Cell.Decimal first = seen.putIfAbsent(number.value().stripTrailingZeros(), number);
        if (first != null && !first.equals(number)) {
            String name = field.column().name();
            throw new CsvField.Misfit(
                    ErrorCode.INVALID_VALUE,
                    Cells.quote(cell) + " and an earlier " + first + " are one number, but may be two codes",
                    TypeKind.DECIMAL.remedy("read numbers", name),
                    TypeKind.TEXT.remedy("read codes", name));
        }
    }
}
