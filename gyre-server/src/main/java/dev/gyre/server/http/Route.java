package dev.gyre.server.http;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * One operation of {@code openapi.json}.
 *
 * @param path with at most a few parts in braces, each of which stands for any one segment
 * @param parameters those of the query string. Any other is refused, so that a misspelt one does no harm
 */
record Route(String method, String path, Caller caller, Set<String> parameters, Handler handler) {
    /** Who may call a route. Each may also call those of the ones before. */
    enum Caller {
        ANYONE,
        CONTRIBUTOR,
        OWNER
    }

    interface Handler {
        void handle(HttpCall call) throws IOException, InterruptedException;
    }

    /** From a line such as {@code PUT /v1/tables/{name}?replace&check}. */
    static Route of(String line, Caller caller, Handler handler) {
        List<String> words = List.of(line.split("[ ?&]"));
        return new Route(words.get(0), words.get(1), caller, Set.copyOf(words.subList(2, words.size())), handler);
    }

    /** The segments that stand where this path has braces, if the rest is equal. */
    Optional<List<String>> match(List<String> segments) {
        String[] wanted = path.split("/", -1);
        if (wanted.length != segments.size()) {
            return Optional.empty();
        }
        List<String> values = new ArrayList<>();
        for (int i = 0; i < wanted.length; i++) {
            if (wanted[i].startsWith("{")) {
                values.add(segments.get(i));
            } else if (!wanted[i].equals(segments.get(i))) {
                return Optional.empty();
            }
        }
        return Optional.of(values);
    }

    @Override
    public String toString() {
        return method + " " + path;
    }
}
