package dev.gyre.tfhe;

import java.util.List;

/**
 * A parameter set. Blocks are LWE ciphertexts under the large secret, which is also the GLWE secret
 * of the bootstrap key; the keyswitch takes them to the small secret.
 *
 * @param name what files and messages call the set
 * @param lweDimension n, the length of the small secret
 * @param lweNoise noise under the small secret
 * @param glweNoise noise under the large secret
 * @param groupSize secret bits a step of the blind rotation: 1 is classical, more is multi-bit
 */
public record Parameters(
        String name,
        int lweDimension,
        TUniform lweNoise,
        GlweShape glwe,
        TUniform glweNoise,
        Decomposition bootstrap,
        Decomposition keyswitch,
        ModulusSwitch modulusSwitch,
        int groupSize) {

    /** TFHE-rs 1.7's {@code PARAM_MESSAGE_2_CARRY_2_KS_PBS_TUNIFORM_2M128}. */
    public static final Parameters DEFAULT = new Parameters(
            "default",
            918,
            new TUniform(45),
            new GlweShape(1, 2048),
            new TUniform(17),
            new Decomposition(23, 1),
            new Decomposition(4, 4),
            ModulusSwitch.CENTRED,
            1);

    /** TFHE-rs 1.7's {@code PARAM_GPU_MULTI_BIT_GROUP_4_MESSAGE_2_CARRY_2_KS_PBS_TUNIFORM_2M128}. */
    public static final Parameters MULTI_BIT = new Parameters(
            "latency",
            920,
            new TUniform(45),
            new GlweShape(1, 2048),
            new TUniform(17),
            new Decomposition(22, 1),
            new Decomposition(3, 5),
            ModulusSwitch.PLAIN,
            4);

    /** The sets with 128-bit security and a failure probability of at most 2^-128. */
    public static final List<Parameters> SECURE = List.of(DEFAULT, MULTI_BIT);

    public Parameters {
        BootstrapKey.checkGroups(lweDimension, groupSize);
        if (groupSize > 1 && modulusSwitch != ModulusSwitch.PLAIN) {
            throw new IllegalArgumentException("multi-bit keys take the plain modulus switch");
        }
    }

    /** Words in an expanded block: the mask, then the body. */
    public int blockWords() {
        return glwe.maskWords() + 1;
    }
}
