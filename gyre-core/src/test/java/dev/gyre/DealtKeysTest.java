package dev.gyre;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.spi.Shares;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class DealtKeysTest {
    /** The files are written from these objects, so what they cannot reach is in no file either. */
    @Test
    void noWholeSecretIsKept() throws IllegalAccessException {
        assertThat(secretsIn(Shares.deal(2, 3, TestKeys.toy()))).containsExactly("SecretPiece", "ShareSecret");
        assertThat(secretsIn(TestKeys.toy())).contains("BinarySecret", "OwnerSecrets");
    }

    private static Set<String> secretsIn(Object root) throws IllegalAccessException {
        Set<String> names = new TreeSet<>();
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Deque<Object> open = new ArrayDeque<>(Set.of(root)); !open.isEmpty(); ) {
            Object next = open.pop();
            if (!seen.add(next)) continue;
            if (next instanceof Collection<?> items) open.addAll(items);
            if (next instanceof Map<?, ?> map) open.addAll(map.values());
            for (Class<?> type = next.getClass(); type.getName().startsWith("dev.gyre"); type = type.getSuperclass()) {
                if (type.getSimpleName().contains("Secret")) names.add(type.getSimpleName());
                for (Field field : type.getDeclaredFields()) {
                    if (field.getType().isPrimitive() || Modifier.isStatic(field.getModifiers())) continue;
                    field.setAccessible(true);
                    Object value = field.get(next);
                    if (value != null) open.add(value);
                }
            }
        }
        return names;
    }
}
