package dev.gyre.sql.csv;

import dev.gyre.container.IoConsumer;
import dev.gyre.container.NamedOutput;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import javax.crypto.Cipher;
import javax.crypto.CipherInputStream;
import javax.crypto.CipherOutputStream;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.apache.commons.io.input.CloseShieldInputStream;

/**
 * Keeps what can be read only once, so that it can be read again. It is a temporary file with no name, encrypted with
 * AES-256 in counter mode under a random key that exists in this object alone. There is one reader at a time.
 */
final class SealedSpool implements Closeable {
    private final byte[] key = new byte[32];
    private final FileChannel file;

    SealedSpool(IoConsumer<OutputStream> content) throws IOException {
        new SecureRandom().nextBytes(key);
        Path path = Files.createTempFile("gyre-", ".tmp");
        file = FileChannel.open(
                path, StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE);
        OutputStream stored =
                new NamedOutput("a temporary file in " + path.getParent(), Channels.newOutputStream(file));
        try {
            OutputStream out = new BufferedOutputStream(new CipherOutputStream(stored, cipher()), 1 << 16);
            content.accept(out);
            out.flush();
        } catch (IOException | RuntimeException e) {
            file.close();
            throw e;
        }
    }

    /** The content from its start. */
    InputStream open() throws IOException {
        InputStream stored = CloseShieldInputStream.wrap(Channels.newInputStream(file.position(0)));
        return new BufferedInputStream(new CipherInputStream(stored, cipher()), 1 << 16);
    }

    /** In counter mode, decrypting is encrypting again. The key has one message, so the counter can start at 0. */
    private Cipher cipher() {
        try {
            Cipher cipher = Cipher.getInstance("AES/CTR/NoPadding");
            cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(key, "AES"), new IvParameterSpec(new byte[16]));
            return cipher;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("AES is not available", e);
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
