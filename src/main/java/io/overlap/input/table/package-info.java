/** Internal. Inputs with columns: CSV, JSON Lines, and whatever Spark reads as a Dataset. */
@NullMarked
package io.overlap.input.table;

import org.jspecify.annotations.NullMarked;
