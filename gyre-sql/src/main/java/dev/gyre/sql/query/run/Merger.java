package dev.gyre.sql.query.run;

import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;

/**
 * Decides when partial aggregates are merged. A key's second partial waits, so that many keys merge in one run, until
 * some key has a third. So at most two partials a key are held.
 *
 * @param <K> the keys
 * @param <T> a partial; pricing gives stand-ins
 */
final class Merger<K, T> {
    private final BinaryOperator<List<T>> pairwise;
    private final Map<K, T> merged = new HashMap<>();
    private final Map<K, T> waiting = new LinkedHashMap<>();

    /** @param pairwise merges each item of one list with the same item of the other */
    Merger(BinaryOperator<List<T>> pairwise) {
        this.pairwise = pairwise;
    }

    void add(K key, T partial) {
        if (waiting.containsKey(key)) {
            finish();
        }
        (merged.containsKey(key) ? waiting : merged).put(key, partial);
    }

    /** Merges what waits, and gives one partial for each key. */
    Map<K, T> finish() {
        if (!waiting.isEmpty()) {
            Iterator<T> results = pairwise.apply(
                            waiting.keySet().stream().map(merged::get).toList(), List.copyOf(waiting.values()))
                    .iterator();
            waiting.keySet().forEach(key -> merged.put(key, results.next()));
            waiting.clear();
        }
        return merged;
    }
}
