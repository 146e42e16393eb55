package dev.gyre.cli;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Where every command gets a passphrase: from the environment, or else from the user.
 *
 * @param keyboard asks a question, and gives the hidden answer, or nothing if there is nobody to ask
 * @param attended whether standard input is a terminal, so that a question that nobody asked for holds up no script
 */
record PassphraseSource(
        Map<String, String> environment, Function<String, Optional<String>> keyboard, BooleanSupplier attended) {
    static final String VARIABLE = "GYRE_PASSPHRASE";
    static final String NEW_VARIABLE = "GYRE_NEW_PASSPHRASE";
    static final PassphraseSource NONE = new PassphraseSource(Map.of(), _ -> Optional.empty(), () -> false);

    /** The passphrase of a key's file, which is asked for only if it is needed. */
    Supplier<char[]> of(Path key) {
        return () -> given(VARIABLE)
                .or(() -> keyboard.apply("Passphrase for " + key + ": "))
                .orElseThrow(() -> unavailable(key + " has a passphrase", VARIABLE))
                .toCharArray();
    }

    /** The same for a command's second key, whose passphrase may differ from the first one's. */
    Supplier<char[]> ofNewKey(Path key) {
        return () -> given(NEW_VARIABLE).map(String::toCharArray).orElseGet(of(key));
    }

    /** A new passphrase, from this variable or typed twice. It is empty only if the user typed none. */
    char[] choose(String variable) {
        return given(variable)
                .orElseGet(() -> {
                    String first = keyboard.apply("New passphrase (empty for none): ")
                            .orElseThrow(() -> unavailable("a new passphrase is needed", variable));
                    if (!keyboard.apply("The same again: ").equals(Optional.of(first))) {
                        throw new GyreException("the two passphrases differ, so nothing was written; try again");
                    }
                    return first;
                })
                .toCharArray();
    }

    private Optional<String> given(String variable) {
        return Optional.ofNullable(environment.get(variable)).filter(value -> !value.isEmpty());
    }

    private static GyreException unavailable(String need, String variable) {
        return new GyreException(ErrorCode.WRONG_KEY, need + "; type it on a terminal, or set " + variable);
    }

    @Override
    public String toString() {
        return "PassphraseSource";
    }
}
