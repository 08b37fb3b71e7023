/** Internal. The jobs of {@code unseen} and {@code forget}, and the folder of batches they keep. */
@NullMarked
package io.overlap.job.history;

import org.jspecify.annotations.NullMarked;
