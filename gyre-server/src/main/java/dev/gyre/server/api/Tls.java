package dev.gyre.server.api;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.gyre.GyreException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** TLS from the PEM files that certificate authorities and OpenSSL give. */
public final class Tls {
    private static final Pattern PRIVATE_KEY = Pattern.compile("-----BEGIN PRIVATE KEY-----([^-]*)-----END");

    private Tls() {}

    /** For a server: its certificate followed by the rest of the chain, and its key in PKCS #8. */
    public static SSLContext serving(Path certificates, Path key) throws IOException {
        List<Certificate> chain = certificates(certificates);
        Matcher pem = PRIVATE_KEY.matcher(new String(Files.readAllBytes(key), US_ASCII));
        if (!pem.find()) {
            throw new GyreException(key + " has no line BEGIN PRIVATE KEY; `openssl pkey` converts a key to that form");
        }
        try {
            PrivateKey secret = KeyFactory.getInstance(
                            chain.getFirst().getPublicKey().getAlgorithm())
                    .generatePrivate(
                            new PKCS8EncodedKeySpec(Base64.getMimeDecoder().decode(pem.group(1))));
            KeyStore store = emptyStore();
            store.setKeyEntry("server", secret, new char[0], chain.toArray(Certificate[]::new));
            KeyManagerFactory managers = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            managers.init(store, new char[0]);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(managers.getKeyManagers(), null, null);
            return context;
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw new GyreException(key + " is not a key for the certificate in " + certificates, e);
        }
    }

    /** For a client that trusts these certificates, and no others. */
    public static SSLContext trusting(Path certificates) throws IOException {
        try {
            KeyStore store = emptyStore();
            for (Certificate certificate : certificates(certificates)) {
                store.setCertificateEntry("trusted-" + store.size(), certificate);
            }
            TrustManagerFactory managers = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            managers.init(store);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, managers.getTrustManagers(), null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new GyreException("cannot trust the certificates in " + certificates, e);
        }
    }

    private static List<Certificate> certificates(Path file) throws IOException {
        String refusal = file + " holds no certificate in PEM form";
        try (InputStream in = Files.newInputStream(file)) {
            List<Certificate> found =
                    List.copyOf(CertificateFactory.getInstance("X.509").generateCertificates(in));
            if (found.isEmpty()) {
                throw new GyreException(refusal);
            }
            return found;
        } catch (GeneralSecurityException e) {
            throw new GyreException(refusal, e);
        }
    }

    private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        return store;
    }
}
