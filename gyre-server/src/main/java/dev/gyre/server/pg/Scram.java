package dev.gyre.server.pg;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.GyreException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.text.Normalizer;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/** The server's side of SCRAM-SHA-256 (RFC 5802 and 7677), without channel binding. */
final class Scram {
    private static final String MECHANISM = "SCRAM-SHA-256";
    private static final int ITERATIONS = 4096;
    private static final int MESSAGE_BYTES = 2048;
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final Pattern FIRST = Pattern.compile("([ny],,)(n=[^,]*,r=([^,]+).*)");
    private static final Pattern FINAL = Pattern.compile("(c=([^,]*),r=([^,]*).*),p=([A-Za-z0-9+/]{43}=)");

    private final byte[] salt = random();
    private final byte[] storedKey;
    private final byte[] serverKey;

    Scram(String password) {
        if (password.isEmpty()) {
            throw new GyreException("the proxy's password cannot be empty");
        }
        try {
            char[] normal = Normalizer.normalize(password, Normalizer.Form.NFKC).toCharArray();
            byte[] salted = SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                    .generateSecret(new PBEKeySpec(normal, salt, ITERATIONS, 256))
                    .getEncoded();
            storedKey = sha256(hmac(salted, "Client Key"));
            serverKey = hmac(salted, "Server Key");
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Returns if the client knows the password. */
    void authenticate(PgWire wire) throws IOException {
        request(wire, 10, MECHANISM + "\0\0");
        PgWire.Message opening = response(wire);
        ByteBuffer initial = opening.string().equals(MECHANISM) ? opening.value() : null;
        Matcher first = FIRST.matcher(initial == null ? "" : PgWire.utf8(initial));
        require(first.matches());
        String nonce = first.group(3) + base64(random());
        String challenge = "r=" + nonce + ",s=" + base64(salt) + ",i=" + ITERATIONS;
        request(wire, 11, challenge);
        Matcher last = FINAL.matcher(PgWire.utf8(response(wire).body()));
        require(last.matches()
                && last.group(2).equals(base64(first.group(1).getBytes(UTF_8)))
                && last.group(3).equals(nonce));
        String transcript = first.group(2) + "," + challenge + "," + last.group(1);
        byte[] clientKey = Base64.getDecoder().decode(last.group(4));
        byte[] signature = hmac(storedKey, transcript);
        for (int i = 0; i < clientKey.length; i++) {
            clientKey[i] ^= signature[i];
        }
        require(MessageDigest.isEqual(sha256(clientKey), storedKey));
        request(wire, 12, "v=" + base64(hmac(serverKey, transcript)));
        request(wire, 0, "");
    }

    private static void request(PgWire wire, int step, String data) throws IOException {
        wire.send('R', body -> {
            body.writeInt(step);
            body.write(data.getBytes(UTF_8));
        });
        wire.flush();
    }

    private static PgWire.Message response(PgWire wire) throws IOException {
        PgWire.Message message = wire.read(MESSAGE_BYTES);
        require(message.type() == 'p');
        return message;
    }

    private static void require(boolean holds) {
        if (!holds) {
            throw new PgError("28P01", "password authentication failed");
        }
    }

    private static byte[] random() {
        byte[] bytes = new byte[18];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    private static String base64(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }

    private static byte[] hmac(byte[] key, String text) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(key, "HmacSHA256"));
            return mac.doFinal(text.getBytes(UTF_8));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static byte[] sha256(byte[] bytes) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(bytes);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
