package dev.gyre.internal.share;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.container.ContainerReader;
import dev.gyre.container.ContainerWriter;
import dev.gyre.container.FileKind;
import dev.gyre.container.IoConsumer;
import dev.gyre.container.KeyId;
import dev.gyre.container.SectionReader;
import dev.gyre.container.SectionWriter;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/**
 * A file whose signature holds. It wraps any bytes, in one section: the committee, the signer's number, some remarks, the
 * bytes in chunks that end with an empty one, and the signature of a hash of the file's kind and all of those.
 *
 * @param hash that hash, in hexadecimal
 */
public record SignedFile(String name, KeyId key, Committee committee, int signer, List<String> remarks, String hash) {
    private static final int CHUNK_BYTES = 1 << 16, MAX_REMARK_BYTES = 1 << 16, SIGNATURE_BYTES = 64;

    /** Wraps what {@code content} writes, in one pass. Nothing is signed if that fails. */
    public static void write(
            OutputStream out,
            FileKind kind,
            KeyId key,
            Signer signer,
            List<String> remarks,
            IoConsumer<OutputStream> content)
            throws IOException {
        MessageDigest digest = start(kind, signer.committee, signer.number, remarks);
        ContainerWriter.write(out, kind, key, section -> {
            signer.committee.write(section);
            section.writeInt(signer.number);
            section.writeInt(remarks.size());
            for (String remark : remarks) section.writeString(remark);
            var chunks = new BufferedOutputStream(new DigestOutputStream(chunksOf(section), digest), CHUNK_BYTES);
            content.accept(chunks);
            chunks.flush();
            section.writeBytes(new byte[0]);
            section.writeBytes(signer.sign(digest.digest()));
        });
    }

    /**
     * Reads a file once, and closes it. What was copied to {@code content} may be used only if this returns. Being a copy,
     * it is what was signed, whatever happens to the file meanwhile.
     */
    public static SignedFile read(ContainerReader file, OutputStream content) throws IOException {
        return file.readWhole(in -> read(file.header().kind(), in, content));
    }

    private static SignedFile read(FileKind kind, SectionReader in, OutputStream content) throws IOException {
        Committee committee = Committee.read(in);
        boolean server = kind == FileKind.SIGNED_RESULT;
        int signer = server
                ? in.readInt("the signer", Committee.SERVER, Committee.SERVER)
                : in.readInt("the signer", 1, committee.sharing().parties());
        List<String> remarks = new ArrayList<>();
        for (int left = in.readInt("the number of remarks", 0, 1 << 20); left > 0; left--) {
            remarks.add(in.readString("a remark", MAX_REMARK_BYTES));
        }
        MessageDigest digest = start(kind, committee, signer, remarks);
        byte[] chunk;
        do {
            chunk = in.readBytes("the content", CHUNK_BYTES);
            digest.update(chunk);
            content.write(chunk);
        } while (chunk.length > 0);
        byte[] hash = digest.digest();
        if (!committee.verifies(signer, hash, in.readBytes("the signature", SIGNATURE_BYTES))) {
            throw new GyreException(
                    ErrorCode.DAMAGED_FILE,
                    "%s does not have the signature of %s: someone else has altered or made it. Ask for it again"
                            .formatted(in.fileName(), server ? "its key's server" : "party " + signer));
        }
        return new SignedFile(
                in.fileName(),
                in.key(),
                committee,
                signer,
                List.copyOf(remarks),
                HexFormat.of().formatHex(hash));
    }

    private static MessageDigest start(FileKind kind, Committee committee, int signer, List<String> remarks) {
        MessageDigest digest = committee.digest(kind == FileKind.SIGNED_RESULT ? "gyre result 1" : "gyre part 1");
        update(digest, signer);
        update(digest, remarks.size());
        for (String remark : remarks) {
            byte[] bytes = remark.getBytes(UTF_8);
            update(digest, bytes.length);
            digest.update(bytes);
        }
        return digest;
    }

    private static void update(MessageDigest digest, int number) {
        digest.update(ByteBuffer.allocate(Integer.BYTES).putInt(0, Integer.reverseBytes(number)));
    }

    private static OutputStream chunksOf(SectionWriter section) {
        return new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                section.writeBytes(new byte[] {(byte) value});
            }

            @Override
            public void write(byte[] bytes, int from, int length) throws IOException {
                for (int at = from, end = from + length; at < end; at += CHUNK_BYTES) {
                    section.writeBytes(Arrays.copyOfRange(bytes, at, Math.min(end, at + CHUNK_BYTES)));
                }
            }
        };
    }
}
