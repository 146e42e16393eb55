package dev.gyre.sql.query.answer;

import dev.gyre.Ciphertext;
import dev.gyre.IntType;
import dev.gyre.Program;
import java.util.List;
import java.util.Map;

/** Runs the programs that finish a query, or only prices them. */
interface SlotRunner {
    /** The outputs, which are named by their places and have these types. */
    List<Ciphertext> run(Program program, Map<String, Ciphertext> inputs, List<IntType> types, int slots);
}
