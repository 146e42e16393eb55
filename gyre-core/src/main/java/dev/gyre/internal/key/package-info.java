/** What lies inside the API's keys, and their file formats. Only {@code OwnerSecrets} holds anything secret. */
@NullMarked
package dev.gyre.internal.key;

import org.jspecify.annotations.NullMarked;
