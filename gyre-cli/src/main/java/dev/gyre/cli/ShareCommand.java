package dev.gyre.cli;

import dev.gyre.KeyShare;
import dev.gyre.sql.Parts;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "share", description = "Show which query a result answers, and write your part of its decryption.")
@SuppressWarnings("NullAway.Init")
final class ShareCommand extends Subcommand {
    /** What moves the text on without showing anything, but for a single space, and what turns the direction of writing. */
    private static final Pattern MISLEADING =
            Pattern.compile("[\\t\\n\\p{Cf}\\p{Z}\\u115f\\u1160\\u2800\\u3164\\uffa0&&[^ ]]|(?<= ) ");

    @Parameters(paramLabel = "RESULT.gyre", description = "A result for a key in shares.")
    Path result;

    @Option(names = "--key", required = true, paramLabel = "share-N.key", description = "Your share.")
    Path keyFile;

    @Option(names = "--out", required = true, paramLabel = "PART.gyre", description = "The part to write.")
    Path part;

    @Override
    void run(Terminal terminal) throws IOException {
        KeyShare share = KeyShare.load(keyFile, terminal.passphrases().of(keyFile));
        Parts.make(result, share, part, statement -> {
            try {
                terminal.print(describe(statement));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        terminal.say(
                "Wrote %s, the part of party %d. Any %d of the %d parts show the answer: pass it on only if you agree to this query."
                        .formatted(part, share.party(), share.threshold(), share.parties()));
    }

    /** Every line of the server's is indented, so that none can pass for the command's own. */
    static List<String> describe(Parts.SignedQuery statement) {
        List<String> lines = new ArrayList<>(List.of("The server has signed that it was given:"));
        statement.inputs().forEach(input -> lines.add(quoted(input)));
        lines.add("and that this result answers:");
        lines.add(quoted(statement.compactSql()));
        return lines;
    }

    private static String quoted(String line) {
        return "    "
                + MISLEADING
                        .matcher(line)
                        .replaceAll(found -> Matcher.quoteReplacement(
                                "\\u{%x}".formatted(found.group().codePointAt(0))));
    }
}
