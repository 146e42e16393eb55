package dev.gyre.spark.internal;

import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.Remedy;
import dev.gyre.ServerKey;
import dev.gyre.runtime.DeviceException;
import dev.gyre.sql.QueryMethod;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.csv.Cells;
import dev.gyre.sql.query.Cluster.Request;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.apache.spark.SparkConf;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The main class of the jar for spark-submit. Its arguments and exit statuses are those of {@code gyre query}. */
@Command(
        name = "spark-submit gyre-spark-submit.jar",
        description = "Run SQL on an encrypted table, with no secret key.")
@SuppressWarnings("NullAway.Init")
public final class Submit implements Callable<Integer> {
    @Parameters(
            arity = "2..*",
            paramLabel = "DATA... SQL",
            hideParamSyntax = true,
            description = "The table's files or folders, then a SELECT in quotes.")
    List<String> words;

    @Option(names = "--key", required = true, paramLabel = "server.key", description = "A file on the driver.")
    Path keyFile;

    @Option(names = "--out", required = true, paramLabel = "RESULT.gyre", description = "Where executors can write.")
    String result;

    @Option(names = "--squash", description = "Give 128-bit ciphertexts.")
    boolean squash;

    @Option(names = "--method", paramLabel = "auto|scan|bootstrap", description = "How to compute.")
    QueryMethod method = QueryMethod.AUTO;

    private Submit() {}

    public static void main(String[] args) {
        int status = new CommandLine(new Submit())
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(args);
        // YARN takes any call of exit for a failure.
        if (status != 0) {
            System.exit(status);
        }
    }

    @Override
    public Integer call() {
        Request request = new Request(
                words.subList(0, words.size() - 1),
                words.getLast(),
                result,
                QueryOptions.defaults().withMethod(method).withSquash(squash));
        try {
            Sessions.query(new SparkConf(), ServerKey.load(keyFile), request, Progress.NONE);
            return 0;
        } catch (GyreException e) {
            return fail(e.message(Submit::word));
        } catch (DeviceException e) {
            return fail(String.valueOf(e.getMessage()));
        } catch (IOException e) {
            return fail("cannot read or write: " + e);
        }
    }

    /** Few remedies are this program's to apply. The others are for the owner, who has the {@code gyre} command. */
    private static String word(Remedy remedy) {
        String flag = "--" + remedy.setting().label() + (remedy.value() == null ? "" : " " + remedy.value());
        return "to " + remedy.purpose() + ", use "
                + switch (remedy.setting()) {
                    case METHOD, OUT -> flag;
                    case MEMORY -> "--conf " + SparkSettings.MEMORY + "=SIZE";
                    case SERVER_KEY ->
                        "'gyre keygen --from client.key --out DIR'"
                                + (remedy.value() == null
                                        ? ""
                                        : ", with the flag for "
                                                + remedy.value().toLowerCase(Locale.ROOT));
                    default -> "the gyre command's " + flag;
                };
    }

    private static int fail(String message) {
        System.err.println("gyre: " + Cells.escapeControls(message));
        return 1;
    }
}
