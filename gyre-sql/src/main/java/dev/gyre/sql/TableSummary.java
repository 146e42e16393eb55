package dev.gyre.sql;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;

/**
 * What an encrypted table shows to someone without the key, beside the values of any clear columns.
 *
 * @param types each column's type, in the table's order and as a schema file spells it
 * @param dictionarySizes for each column of encrypted text, its dictionary's entries, padding included
 */
public record TableSummary(long rows, SequencedMap<String, String> types, Map<String, Integer> dictionarySizes) {
    public TableSummary {
        types = Collections.unmodifiableSequencedMap(new LinkedHashMap<>(types));
        dictionarySizes = Map.copyOf(dictionarySizes);
    }
}
