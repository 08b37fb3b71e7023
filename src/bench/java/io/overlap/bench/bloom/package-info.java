/** The accuracy, speed and scale of Bloom filters. */
@NullMarked
package io.overlap.bench.bloom;

import org.jspecify.annotations.NullMarked;
