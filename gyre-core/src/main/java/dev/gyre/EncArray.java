package dev.gyre;

import dev.gyre.internal.ir.ClearExpression;
import dev.gyre.internal.ir.Op;

/** An input of any length, whatever the number of rows. Every row sees all of it. */
public final class EncArray {
    private final Scope scope;
    private final Op.Input input;

    EncArray(Scope scope, Op.Input input) {
        this.scope = scope;
        this.input = input;
    }

    /** The type of the entries. */
    public IntType type() {
        return input.type();
    }

    /** The number of entries, which is known when the program runs. */
    public ClearInt length() {
        return new ClearInt(scope, new ClearExpression.Given(input.name()));
    }

    /** One entry as a single value, for no bootstraps. An index outside the array fails the run. */
    public EncInt get(ClearInt index) {
        Recorder recorder = scope.recorder();
        return recorder.integer(new Op.Element(input, recorder.resolve(index)), type());
    }

    /** One entry as a single value, for no bootstraps. An index outside the array fails the run. */
    public EncInt get(long index) {
        return get(scope.recorder().literal(index));
    }

    /**
     * The entry at an encrypted index, or 0 if there is none. This reads every entry, so the array may have at most
     * 4,096.
     */
    public EncInt get(EncInt index) {
        return scope.recorder().integer(new Op.PickFromArray(input), type(), index);
    }
}
