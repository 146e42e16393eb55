package dev.gyre.cli;

import dev.gyre.sql.QueryOptions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The flag that makes a trained model a SQL function. */
@SuppressWarnings("NullAway.Init")
final class ModelFlag {
    @Spec(Spec.Target.MIXEE)
    CommandSpec command;

    @Option(
            names = "--model",
            paramLabel = "NAME=FILE.onnx",
            description = "A trained model, which the SQL calls as NAME(column, ...). Repeat it for more.")
    List<String> models = new ArrayList<>();

    QueryOptions addTo(QueryOptions options) {
        for (String flag : models) {
            String[] parts = flag.split("=", 2);
            if (parts.length < 2 || parts[0].isEmpty() || parts[1].isEmpty()) {
                throw new ParameterException(
                        command.commandLine(), "--model takes NAME=FILE.onnx, as in risk=risk.onnx, not " + flag);
            }
            options = options.withModel(parts[0], Path.of(parts[1]));
        }
        return options;
    }
}
