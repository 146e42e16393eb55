package dev.gyre.tfhe;

/** The public keys that a table look-up needs. Nothing secret is in them. */
public record EvaluationKeys(Parameters parameters, KeyswitchKey keyswitch, BootstrapKey bootstrap) {
    public EvaluationKeys {
        if (keyswitch.inputDimension() != parameters.glwe().maskWords()
                || keyswitch.outputDimension() != parameters.lweDimension()
                || !keyswitch.decomposition().equals(parameters.keyswitch())
                || keyswitch.modulusSwitch() != parameters.modulusSwitch()) {
            throw mismatch("keyswitch", parameters);
        }
        if (bootstrap.inputDimension() != parameters.lweDimension()
                || !bootstrap.shape().equals(parameters.glwe())
                || !bootstrap.decomposition().equals(parameters.bootstrap())
                || bootstrap.groupSize() != parameters.groupSize()) {
            throw mismatch("bootstrap", parameters);
        }
    }

    /** The keys from their stored seeds and bodies. Takes over the arrays. */
    public static EvaluationKeys of(
            Parameters p,
            MaskSeed keyswitchSeed,
            long[] keyswitchBodies,
            MaskSeed bootstrapSeed,
            long[] bootstrapBodies) {
        var keyswitch = new SeededRows(GlweShape.lwe(p.lweDimension()), keyswitchSeed, keyswitchBodies);
        var bootstrap = new SeededRows(p.glwe(), bootstrapSeed, bootstrapBodies);
        return new EvaluationKeys(
                p,
                new KeyswitchKey(p.glwe().maskWords(), p.keyswitch(), p.modulusSwitch(), keyswitch),
                new BootstrapKey(p.lweDimension(), p.bootstrap(), p.groupSize(), bootstrap));
    }

    /** How many body words the keyswitch key of a parameter set has. */
    public static long keyswitchBodyWords(Parameters p) {
        return (long) p.glwe().maskWords() * p.keyswitch().levels();
    }

    /** How many body words the bootstrap key of a parameter set has. */
    public static long bootstrapBodyWords(Parameters p) {
        return BootstrapKey.rowCount(p.lweDimension(), p.glwe(), p.bootstrap(), p.groupSize())
                * p.glwe().polynomialSize();
    }

    private static IllegalArgumentException mismatch(String key, Parameters parameters) {
        return new IllegalArgumentException(
                "the " + key + " key does not have the parameters '" + parameters.name() + "'");
    }
}
