/** Internal. The job of {@code unseen}, and the folder of batches that it keeps. */
@NullMarked
package io.overlap.job.history;

import org.jspecify.annotations.NullMarked;
