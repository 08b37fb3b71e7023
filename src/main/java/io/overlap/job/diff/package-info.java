/** Internal. The job of {@code diff}: pairs the columns of two tables, and names what changed. */
@NullMarked
package io.overlap.job.diff;

import org.jspecify.annotations.NullMarked;
