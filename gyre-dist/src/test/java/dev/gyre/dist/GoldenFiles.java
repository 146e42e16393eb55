package dev.gyre.dist;

import static dev.gyre.IntType.INT8;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.Engine;
import dev.gyre.LinearModel;
import dev.gyre.Program;
import dev.gyre.Progress;
import dev.gyre.ServerKey;
import dev.gyre.internal.Access;
import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.internal.key.PublicMaterial;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.Tables;
import dev.gyre.tfhe.BinarySecret;
import dev.gyre.tfhe.CompactPublicKey;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.SecretKeys;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.TUniform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Writes one small file of each kind and form, under keys that guard nothing. When a format's version rises, run it with
 * a new folder under {@code src/test/resources/golden}. Never write an old folder again.
 */
final class GoldenFiles {
    static final String CSV = """
            id,city,rate,opened,late,region
            -3,Málaga,1.25,2024-02-29,true,north
            7,Oslo,,1999-12-31,false,south
            1,Málaga,0.50,,true,north
            """;

    static final LinearModel MODEL = LinearModel.of(new long[][] {{2, -3}}, new long[] {1});
    static final Program NEGATIVE =
            Program.trace(p -> p.output("x", p.input("x", INT8).lt(0)));

    private GoldenFiles() {}

    static void main(String[] args) throws IOException {
        write(Files.createDirectory(Path.of(args[0])));
    }

    static void write(Path folder) throws IOException {
        ClientKey client = ClientKey.generate();
        client.save(folder.resolve("client.key"));
        client.publicKey().save(folder.resolve("public.key"));
        client.encrypt(INT8, 9, -128, 127).slice(1, 3).save(folder.resolve("seeded.gyre"));
        client.publicKey().encrypt(INT8, -128, 127).save(folder.resolve("public.gyre"));
        Ciphertext.clear(INT8, -128, 127).save(folder.resolve("clear.gyre"));
        client.encrypt(MODEL.inputType(-10, 10), new long[][] {{4, -10}}).save(folder.resolve("wide.gyre"));

        Path csv = Files.writeString(folder.resolve("table.csv"), CSV);
        Path table = folder.resolve("table.gyre");
        Tables.encrypt(
                csv,
                client,
                table,
                CsvOptions.builder().narrow().clear("region").build(),
                Progress.NONE);
        Files.delete(csv);

        try (Engine engine =
                Engine.open(client.serverKey(ServerKey.Feature.COMPRESSION, ServerKey.Feature.SQUASHING))) {
            Ciphertext yes =
                    engine.run(NEGATIVE, Map.of("x", client.encrypt(INT8, -1))).get("x");
            yes.save(folder.resolve("computed.gyre"));
            engine.squash(yes).save(folder.resolve("squashed.gyre"));
            engine.compress(client.encrypt(INT8, -128, 127)).save(folder.resolve("compressed.gyre"));
            Tables.query(
                    List.of(table),
                    "SELECT id + 1 AS next, city, region FROM t WHERE late ORDER BY next DESC LIMIT 5",
                    engine,
                    folder.resolve("rows.gyre"));
            Tables.query(
                    List.of(table),
                    "SELECT region, COUNT(*) AS n FROM t GROUP BY region HAVING COUNT(*) > 1",
                    engine,
                    folder.resolve("groups.gyre"));
        }

        ClientKey latency = ClientKey.generate(ClientKey.Profile.LATENCY);
        latency.save(folder.resolve("latency-client.key"));
        latency.encrypt(INT8, -128, 127).save(folder.resolve("latency-seeded.gyre"));
        writeImported(folder);
    }

    /** Keys as an import from TFHE-rs gives them, with a dedicated public key. */
    private static void writeImported(Path folder) throws IOException {
        SecretRandom random = SecretRandom.create();
        TUniform noise = Parameters.DEFAULT.glweNoise();
        BinarySecret dedicated = BinarySecret.generate(Parameters.DEFAULT.glwe().maskWords(), random);
        OwnerSecrets owner = OwnerSecrets.imported(SecretKeys.generate(Parameters.DEFAULT, random), dedicated);
        CompactPublicKey compact = CompactPublicKey.expand(CompactPublicKey.generate(dedicated, noise, random), noise);
        var publicKey = Access.publicKey(new PublicMaterial(owner.id(), null, compact, true));
        Access.clientKey(owner).save(folder.resolve("imported-client.key"));
        publicKey.save(folder.resolve("imported-public.key"));
        publicKey.encrypt(INT8, -128, 127).save(folder.resolve("imported-cast.gyre"));
    }
}
