/** Internal. The job that counts how inputs overlap. */
@NullMarked
package io.overlap.job.compare;

import org.jspecify.annotations.NullMarked;
