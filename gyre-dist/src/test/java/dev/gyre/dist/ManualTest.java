package dev.gyre.dist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds every snippet and link of the manual to the product. CONTRIBUTING.md says how each kind is checked. */
class ManualTest {
    private static final List<String> QUOTED = List.of("java", "cuda", "js");
    private static final List<String> OTHER_KINDS =
            List.of("sh", "sh build", "sh check", "python", "sh python", "sql", "xml", "text");
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]*))?\\)");

    private static final List<String> TESTED_SOURCES = new ArrayList<>();

    @TempDir
    Path folder;

    @BeforeAll
    static void readTestedSources() throws IOException {
        for (Path file : Checkout.files(Checkout.ROOT, ".*\\.(java|cu|mjs)")) {
            if (Checkout.ROOT.relativize(file).toString().matches("(examples|[^/]*/src/test)/(?!.*node_modules).*")) {
                TESTED_SOURCES.add(bare(Files.readString(file)));
            }
        }
    }

    /** Code without what a formatter or an excerpt changes. */
    private static String bare(String code) {
        return code.replaceAll("(?m)^\\s*import .*|(^|\\s)//.*", "").replaceAll("\\s", "");
    }

    static List<Page> pagesWithCommands() throws IOException {
        return Page.all().stream()
                .filter(page -> !page.code("sh").isEmpty() || !page.code("sql").isEmpty())
                .toList();
    }

    @ParameterizedTest
    @MethodSource("dev.gyre.dist.Page#all")
    void codeIsQuotedFromATest(Page page) {
        for (Page.Snippet snippet : page.snippets()) {
            if (!QUOTED.contains(snippet.kind())) {
                assertThat(snippet.kind())
                        .as("the kind of:%n%s", snippet.code())
                        .isIn(OTHER_KINDS);
            } else if (!snippet.code().contains("void main(")
                    || !page.toString().equals("README.md")) {
                for (String excerpt : snippet.code().split("(?m)^\\s*// \\.\\.\\..*$")) {
                    String wanted = bare(excerpt);
                    assertThat(TESTED_SOURCES.stream().anyMatch(source -> source.contains(wanted)))
                            .as("whether a test holds this from %s:%n%s", page, excerpt)
                            .isTrue();
                }
            }
        }
    }

    @ParameterizedTest
    @MethodSource("dev.gyre.dist.Page#all")
    void linksLeadSomewhere(Page page) throws IOException {
        for (MatchResult link : LINK.matcher(page.prose()).results().toList()) {
            Path target = link.group(1).isEmpty() ? page.file() : page.file().resolveSibling(link.group(1));
            assertThat(target).as("a link in %s", page).exists();
            if (link.group(2) != null) {
                assertThat(anchors(Page.named(target.toString())))
                        .as("the link to %s in %s", target.getFileName(), page)
                        .contains(link.group(2));
            }
        }
    }

    @Test
    void theReadmeListsEveryPage() throws IOException {
        Page readme = Page.named("README.md");
        assertThat(Page.all())
                .filteredOn(page -> !page.equals(readme))
                .allSatisfy(page -> assertThat(readme.text()).contains("(" + page + ")"));
    }

    @Test
    void theReadmeShowsTheAnswerToItsFirstCommand() throws IOException {
        assertThat(Page.named("README.md").text()).contains("./gyre " + MainJob.ARGUMENTS, MainJob.answer());
    }

    @Test
    void theExampleTableIsWhatItsScriptPrints() throws IOException {
        new Shell(Checkout.ROOT).run("scripts/make-example | cmp - examples/orders.csv");
    }

    @ParameterizedTest
    @MethodSource("pagesWithCommands")
    @Tag("full")
    void commandsRun(Page page) throws IOException {
        if (page.code("sh").stream().anyMatch(block -> block.contains("import os, pandas"))) {
            assumeTrue(
                    new Shell(folder)
                            .run(
                                    "/usr/bin/python3 -c 'import pandas, sqlalchemy, psycopg2' && command -v psql >/dev/null || echo absent")
                            .out()
                            .isBlank(),
                    page + " needs psql, and Python's pandas, SQLAlchemy and psycopg2");
        }
        Path home = Checkout.unpackPlain(folder);
        Files.createSymbolicLink(home.resolve("gyre"), home.resolve("bin/gyre"));
        Shell shell = new Shell(home).withOnPath(home.resolve("bin")).with("SPARK_HOME", Checkout.SPARK_HOME);
        shell.run(page.code("sh").stream().collect(Collectors.joining("\n")));
        for (String sql : page.code("sql")) {
            assertThat(shell.with("SQL", sql)
                            .run("gyre try examples/loans.csv \"$SQL\" --simulate")
                            .out())
                    .isNotBlank();
        }
    }

    @Test
    @Tag("full")
    void theModelsPagePredictsWhatPythonDoes() throws IOException {
        Path home = Checkout.unpackPlain(folder);
        Shell shell = new Shell(home).withOnPath(home.resolve("bin"));
        assumeTrue(
                shell.run("python3 -c 'import skl2onnx' || echo missing").out().isEmpty(), "python3 lacks skl2onnx");
        Page page = Page.named("docs/models.md");
        Files.write(home.resolve("fit.py"), page.code("python"));
        String labels = shell.run("python3 fit.py").out();
        assertThat(labels).hasLineCount(5);
        assertThat(shell.run(String.join("\n", page.code("sh python"))).out()).endsWith("outlook\n" + labels);
    }

    private static List<String> anchors(Page page) {
        return page.prose()
                .lines()
                .filter(line -> line.startsWith("#"))
                .map(line -> line.toLowerCase(Locale.ROOT)
                        .replaceAll("^#+ |[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }
}
