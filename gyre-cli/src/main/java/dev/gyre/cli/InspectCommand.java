package dev.gyre.cli;

import dev.gyre.Ciphertext;
import dev.gyre.KeyShare;
import dev.gyre.Program;
import dev.gyre.ServerKey;
import dev.gyre.WideMatrix;
import dev.gyre.container.ContainerReader;
import dev.gyre.container.FileKind;
import dev.gyre.container.Header;
import dev.gyre.spi.Ciphertexts;
import dev.gyre.spi.Shares;
import dev.gyre.sql.query.client.AnswerColumn;
import dev.gyre.sql.query.prepared.PreparedQuery;
import dev.gyre.sql.query.result.ResultSummary;
import dev.gyre.sql.query.result.SignedResult;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.SealedDictionary;
import dev.gyre.sql.table.TableFile;
import dev.gyre.tfhers.internal.Inspection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "inspect", description = "Say what a file is, and all that a server can learn from it.")
@SuppressWarnings("NullAway.Init")
final class InspectCommand extends Subcommand {

    @Parameters(
            paramLabel = "FILE",
            description =
                    "A key, a table, a prepared query, a result, a program or a ciphertext; also one of TFHE-rs's.")
    Path file;

    @Override
    void run(Terminal terminal) throws IOException {
        if (Inspection.recognises(file)) {
            terminal.print(describeTfheRs());
            return;
        }
        Header header;
        try (ContainerReader container = ContainerReader.open(file)) {
            container.verify();
            header = container.header();
        }
        List<String> lines = new ArrayList<>();
        lines.add(file + " is " + header.kind().description() + ".");
        lines.add(fact(
                "format", "version " + header.version() + ", " + Format.bytes(Files.size(file)) + ", checksums hold"));
        if (header.kind() != FileKind.PROGRAM) {
            lines.add(fact("key id", header.key().toString()));
            lines.add(
                    fact("parameters", header.key().parameters() + ", seeds expanded with " + header.seedExpansion()));
        }
        switch (header.kind()) {
            case TABLE -> describeTable(lines);
            case RESULT -> describeResult(ResultSummary.of(file), lines);
            case SIGNED_RESULT -> describeSignedResult(lines);
            case KEY_SHARE -> {
                KeyShare share = KeyShare.load(file);
                lines.add(fact("party", share.party() + " of " + share.parties()));
                lines.add("It is secret: any " + share.threshold() + " shares decrypt all under this key id.");
            }
            case DECRYPTION_PART ->
                lines.add("Enough parts of one result show its answer to anyone who has that result.");

            case PREPARED -> {
                PreparedQuery query = PreparedQuery.read(file);
                lines.addAll(query.disclosure());
                lines.add(fact(
                        "sealed",
                        "the rest of the query, padded to "
                                + Format.bytes(query.sealed().bytes())));
            }
            case CIPHERTEXT -> {
                Ciphertext values = Ciphertext.load(file);
                lines.add(fact("values", Format.count(values.rows()) + " of type " + values.type()));
                Ciphertexts.finalForm(values).ifPresent(form -> lines.add(fact(form)));
            }
            case PROGRAM -> {
                lines.add(fact("signature", Program.load(file).toString()));
                lines.add("It runs under any key. Its operations and constants are not encrypted.");
            }
            case WIDE -> {
                WideMatrix matrix = WideMatrix.load(file);
                lines.add(fact("cells", Format.count(matrix.rows(), "row") + " of " + matrix.columns()));
                lines.add(fact("values", matrix.type().toString()));
            }
            case LOCKED_KEY -> lines.add("It is a client key or a share. Keep it secret: a passphrase can be guessed.");
            case CLIENT_KEY -> lines.add("It is secret: it decrypts all under this key id. Never give it to a server.");
            case PUBLIC_KEY ->
                lines.add("It encrypts for the owner of this key id, and can neither decrypt nor compute.");
            case SERVER_KEY -> describeServerKey(lines);
            default -> {}
        }
        terminal.print(lines);
    }

    private void describeServerKey(List<String> lines) throws IOException {
        ServerKey key = ServerKey.load(file);
        List<String> features = Stream.of(ServerKey.Feature.values())
                .filter(key::has)
                .map(feature -> feature.name().toLowerCase(Locale.ROOT))
                .toList();
        lines.add(fact("features", features.isEmpty() ? "none" : String.join(", ", features)));
        lines.add("It computes on data under this key id, and cannot decrypt.");
        if (Shares.signs(key)) {
            lines.add("It is for the server alone: the key is in shares, which open whatever this signs.");
        }
    }

    private List<String> describeTfheRs() throws IOException {
        Inspection found = Inspection.of(file);
        List<String> lines = new ArrayList<>();
        lines.add(file + " is a TFHE-rs " + found.kind() + ".");
        lines.add(fact("format", Format.bytes(Files.size(file)) + ", well-formed; it has no checksum"));
        found.facts().forEach(each -> lines.add(fact(each.getKey(), each.getValue())));
        return lines;
    }

    private void describeTable(List<String> lines) throws IOException {
        try (TableFile table = TableFile.open(file)) {
            lines.add(fact("rows", table.rows() + ", in " + Format.count(table.groups(), "row group")));
            lines.add(fact(
                    "batches",
                    table.batches().isEmpty()
                            ? "none"
                            : table.batches().stream()
                                    .map(batch -> Format.count(batch.rows(), "row"))
                                    .collect(Collectors.joining(", "))));
            lines.add(fact("made with", origin(table)));
            lines.add(fact(
                    "columns",
                    table.schema().size() + ", with "
                            + Format.count(table.schema().bits(), "encrypted bit") + " a row, stored as "
                            + (table.hasPlanes() ? "bit planes" : "blocks, which no scan can read")));
            lines.addAll(Format.columns(table.schema()));
            for (int i = 0; i < table.schema().size(); i++) {
                Column column = table.schema().column(i);
                if (column.hasDictionary()) {
                    SealedDictionary sealed = table.segments().getLast().dictionary(i);
                    lines.add(fact(
                            "dictionary",
                            column.name() + ", padded to " + sealed.size() + " entries and "
                                    + Format.bytes(sealed.paddedBytes())));
                } else if (column.clear()) {
                    lines.add(fact("clear", column.name() + " is NOT encrypted: a server can read every value"));
                }
                if (column.fingerprint()) {
                    lines.add(
                            fact(
                                    "fingerprint",
                                    column.name()
                                            + " has fingerprints: a server sees which rows are NULL, and which are equal, in all tables under this key"));
                }
            }
        }
    }

    private static String origin(TableFile table) {
        if (table.underPublicKey()) {
            return "the public key, so it is not authenticated";
        }
        return table.version() == 1
                ? "the client key, it says; format 1 is not authenticated"
                : "the client key, which authenticates it when it decrypts or appends";
    }

    private void describeSignedResult(List<String> lines) throws IOException {
        try (SignedResult result = SignedResult.open(file)) {
            describeResult(result.summary(), lines);
            Shares.Verified signed = result.signed();
            signed.remarks().forEach(input -> lines.add(fact("given", input)));
            lines.add(fact(
                    "signed", "by the server, for any " + signed.threshold() + " of " + signed.parties() + " parties"));
        }
    }

    private void describeResult(ResultSummary result, List<String> lines) {
        if (result.sql().isEmpty()) {
            lines.add(fact("query", "prepared: its SQL, constants and headings are sealed"));
        } else {
            lines.add(fact("query", result.sql()));
            lines.add(fact(
                    "columns",
                    String.join(
                            ", ",
                            result.fields().stream().map(AnswerColumn::name).toList())));
        }
        lines.add(fact(
                "rows",
                result.rows()
                        + (result.grouped()
                                ? ", one for each group that could occur"
                                : ", any blanked ones among them")));
        lines.add(fact(
                "stored",
                result.secretColumns() + " encrypted and " + result.clearColumns()
                        + " clear values a row, and the sealed dictionaries of "
                        + Format.count(result.dictionaries(), "column")));
        result.finalForm().ifPresent(form -> lines.add(fact(form)));
    }

    private static String fact(Ciphertexts.FinalForm form) {
        return fact(form.name(), form.description() + ": can be decrypted, but not computed on");
    }

    private static String fact(String name, String value) {
        return "%-12s%s".formatted(name, value);
    }
}
