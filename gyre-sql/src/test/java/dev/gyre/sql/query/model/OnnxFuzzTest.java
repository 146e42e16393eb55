package dev.gyre.sql.query.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.GyreException;
import dev.gyre.Jazzer;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Range;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A file may give a model or a {@link GyreException}, and nothing else. */
public class OnnxFuzzTest {
    public static void fuzzerTestOneInput(byte[] input) {
        accepts(input);
    }

    private static boolean accepts(byte[] file) {
        Models models = new Models();
        try {
            models.add("M", "m.onnx", file);
        } catch (GyreException _) {
            return false;
        }
        Exprs exprs = new Exprs();
        Argument x =
                new Argument(exprs.input(0, new Expr.Traits(Range.of(-999, 999), true, false, true)), BigInteger.TEN);
        models.call("M", Collections.nCopies(models.arguments("M").size(), x), exprs);
        return true;
    }

    @Test
    @Tag("full")
    void noChangedByteBreaksTheReader() throws IOException {
        int accepted = 0, refused = 0;
        for (String name : List.of("two/linear", "three/tree", "value/boosting", "typed-logistic")) {
            byte[] sound = Files.readAllBytes(ModelsTest.MODELS.resolve(name + ".onnx"));
            for (int at = 0; at < sound.length; at++) {
                for (int change : new int[] {1, 64, 128}) {
                    byte[] changed = sound.clone();
                    changed[at] += (byte) change;
                    if (accepts(changed)) {
                        accepted++;
                    } else {
                        refused++;
                    }
                }
            }
        }
        assertThat(List.of(accepted, refused)).allMatch(count -> count > 100);
    }

    @Test
    @Tag("full")
    void jazzerBreaksNothingInLittleMemory(@TempDir Path seeds, @TempDir Path folder) throws Exception {
        PathUtils.copyDirectory(ModelsTest.MODELS, seeds);
        Jazzer.fuzz(OnnxFuzzTest.class, "dev.gyre.sql.query.model.**", seeds, folder);
    }
}
