/** Internal. The jobs that build, change or broadcast a saved Bloom filter. */
@NullMarked
package io.overlap.job.filters;

import org.jspecify.annotations.NullMarked;
