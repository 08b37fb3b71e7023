/** Internal. CSV and TSV: finding the header, and reading records in parallel. */
@NullMarked
package io.overlap.input.csv;

import org.jspecify.annotations.NullMarked;
