/**
 * Runs jobs on devices. The {@link dev.gyre.internal.schedule.Scheduler} cuts a job's rows into chunks that fit, admits
 * it to each device in its turn, reports its progress and cancels it. It knows no kind of job, and never sees a secret key.
 */
@NullMarked
package dev.gyre.internal.schedule;

import org.jspecify.annotations.NullMarked;
