/** Internal. What every job goes through, from request to report. Start at {@code Lifecycle}. */
@NullMarked
package io.overlap.job.lifecycle;

import org.jspecify.annotations.NullMarked;
