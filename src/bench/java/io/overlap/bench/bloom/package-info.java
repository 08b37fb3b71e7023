/** The accuracy, speed and scale of Bloom filters. docs/filters.md has the results. */
@NullMarked
package io.overlap.bench.bloom;

import org.jspecify.annotations.NullMarked;
