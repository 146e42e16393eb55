package dev.gyre.sql.query.run;

import dev.gyre.Ciphertext;
import dev.gyre.Program;
import java.util.Map;

/** Whatever runs programs: {@code engine::run}, or that with progress reports. */
@FunctionalInterface
public interface Runner {
    Map<String, Ciphertext> run(Program program, Map<String, Ciphertext> inputs);
}
