package dev.gyre.dist;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** A page of the manual. */
record Page(Path file, String text) {
    private static final Pattern FENCE = Pattern.compile("(?ms)^ *```([^\\n]*)\\n(.*?)^ *```$");

    /** A fenced block. Its {@code kind} is all that follows the opening fence. */
    record Snippet(String kind, String code) {}

    static Page named(String name) throws IOException {
        Path file = Checkout.ROOT.resolve(name);
        return new Page(file, Files.readString(file));
    }

    static List<Page> all() throws IOException {
        List<Page> pages =
                new ArrayList<>(List.of(named("README.md"), named("CONTRIBUTING.md"), named("CHANGELOG.md")));
        for (Path file : Checkout.files(Checkout.ROOT.resolve("docs"), ".*\\.md")) {
            pages.add(named(file.toString()));
        }
        return pages;
    }

    List<Snippet> snippets() {
        return FENCE.matcher(text)
                .results()
                .map(match -> new Snippet(match.group(1), match.group(2)))
                .toList();
    }

    List<String> code(String kind) {
        return snippets().stream()
                .filter(snippet -> snippet.kind().equals(kind))
                .map(Snippet::code)
                .toList();
    }

    String prose() {
        return FENCE.matcher(text).replaceAll("");
    }

    @Override
    public String toString() {
        return Checkout.ROOT.relativize(file).toString();
    }
}
