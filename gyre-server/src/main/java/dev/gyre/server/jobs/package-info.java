/** Queries as jobs: stored, queued fairly between owners, and run on engines that stay open. It never sees a secret key. */
@NullMarked
package dev.gyre.server.jobs;

import org.jspecify.annotations.NullMarked;
