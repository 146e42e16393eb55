package dev.gyre.tfhers.internal;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.gyre.IntType;
import dev.gyre.container.KeyId;
import dev.gyre.internal.key.CastingKey;
import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.tfhe.Parameters;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What a TFHE-rs file is, found by reading all of it with the checks of an import, and with no key.
 *
 * @param kind TFHE-rs's name for its type
 * @param facts by their names, in order
 */
public record Inspection(String kind, List<Map.Entry<String, String>> facts) {
    /** Whether the file starts as those of TFHE-rs do. */
    public static boolean recognises(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            return false;
        }
        try (InputStream in = Files.newInputStream(file)) {
            return Envelope.starts(Decoder.of(in));
        }
    }

    public static Inspection of(Path file) throws IOException {
        return Decoder.readFile(file, in -> of(in, Parameters.SECURE));
    }

    /** The blocks of all {@code known} sets have one shape. */
    static Inspection of(Decoder in, List<Parameters> known) throws IOException {
        Envelope kind = Envelope.read(in, "one of the kinds that Gyre reads", List.of(Envelope.values()));
        Parameters any = known.getFirst();
        return new Inspection(
                kind.toString(),
                switch (kind) {
                    case CLIENT_KEY -> facts(ClientKeyFormat.body(in, known));
                    case SERVER_KEY -> facts(ServerKeyFormat.body(in, known));
                    case PUBLIC_KEY, COMPRESSED_PUBLIC_KEY ->
                        List.of(publicKey(PublicKeyFormat.body(in, kind, any).dedicated()));
                    case LIST -> facts(ListFile.body(in, any));
                    case BOOL, UINT, INT, COMPRESSED_BOOL, COMPRESSED_UINT, COMPRESSED_INT ->
                        List.of(values(List.of(ValueFile.body(in, kind, any).type())));
                });
    }

    private static List<Map.Entry<String, String>> facts(OwnerSecrets key) {
        return keyFacts(
                key.id(), key.dedicated() != null, "it decrypts all of its owner's data: never give it to a server");
    }

    private static List<Map.Entry<String, String>> facts(ServerMaterial key) {
        return keyFacts(key.id(), key.has(CastingKey.KIND), "it computes on its owner's data, and cannot decrypt");
    }

    private static List<Map.Entry<String, String>> keyFacts(KeyId id, boolean dedicated, String use) {
        return List.of(
                Map.entry("key id", id.toString()),
                Map.entry("parameters", id.parameters()),
                publicKey(dedicated),
                Map.entry("use", use));
    }

    private static List<Map.Entry<String, String>> facts(ListFile list) {
        return List.of(
                values(list.types()), Map.entry("packed", list.packed() ? "yes" : "no"), publicKey(list.dedicated()));
    }

    private static Map.Entry<String, String> publicKey(boolean dedicated) {
        return Map.entry("public key", dedicated ? "dedicated" : "default");
    }

    private static Map.Entry<String, String> values(List<IntType> types) {
        String counts =
                types.stream()
                        .collect(groupingBy(IntType::toString, LinkedHashMap::new, counting()))
                        .entrySet()
                        .stream()
                        .map(count -> count.getValue() + " of type " + count.getKey())
                        .collect(joining(", "));
        return Map.entry("values", types.isEmpty() ? "none" : counts);
    }
}
