package dev.gyre.sql.query.model;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.table.Dictionary;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The models that one query may call, by their names in upper case. */
public final class Models {
    private static final int MAX_FILE_BYTES = 16 << 20;

    private final Map<String, Model> models = new HashMap<>();
    private final List<String> identities = new ArrayList<>();
    private final Set<String> sentences = new LinkedHashSet<>();

    public static Models read(Map<String, Path> files) throws IOException {
        Models all = new Models();
        for (Map.Entry<String, Path> file : files.entrySet()) {
            if (Files.isDirectory(file.getValue())) {
                throw new GyreException(
                        ErrorCode.INVALID_ARGUMENT, file.getValue() + " is a folder; name an ONNX file");
            }
            try (InputStream in = Files.newInputStream(file.getValue())) {
                all.add(file.getKey(), file.getValue().toString(), in.readNBytes(MAX_FILE_BYTES + 1));
            }
        }
        return all;
    }

    void add(String name, String file, byte[] onnx) {
        try {
            Unusable.limit("bytes", onnx.length, MAX_FILE_BYTES);
            models.put(name.toUpperCase(Locale.ROOT), OnnxGraph.read(onnx));
            identities.add("the model " + name + ", whose SHA-256 is "
                    + HexFormat.of().formatHex(Dictionary.sha256().digest(onnx)));
        } catch (Unusable e) {
            throw new GyreException(e.code, file + " " + e.getMessage());
        }
    }

    public Set<String> names() {
        return Set.copyOf(models.keySet());
    }

    /** A phrase for each, by which whoever has a copy of its file can tell that it is the same. */
    public List<String> identities() {
        return List.copyOf(identities);
    }

    /** The name of each of a model's arguments, which is empty where its file has none. */
    public List<String> arguments(String name) {
        return Objects.requireNonNull(models.get(name)).arguments();
    }

    public Prediction call(String name, List<Argument> arguments, Exprs exprs) {
        Prediction prediction = new Prediction(Objects.requireNonNull(models.get(name)), arguments, exprs);
        sentences.add("Model " + name + ", at the server: " + prediction.accuracy());
        return prediction;
    }

    /** Whether the query calls any. */
    public boolean called() {
        return !sentences.isEmpty();
    }

    /** For {@code explain}: the error of each call that has been made. */
    public List<String> explain() {
        return List.copyOf(sentences);
    }
}
