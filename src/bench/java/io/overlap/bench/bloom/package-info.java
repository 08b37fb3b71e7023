/** The accuracy, speed and scale of Bloom filters. Results: docs/filter-measurements.md. */
@NullMarked
package io.overlap.bench.bloom;

import org.jspecify.annotations.NullMarked;
