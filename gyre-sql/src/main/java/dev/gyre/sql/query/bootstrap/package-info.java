/** The bootstrap method: a plan's expressions as a program over encrypted integers. It computes anything. */
@NullMarked
package dev.gyre.sql.query.bootstrap;

import org.jspecify.annotations.NullMarked;
