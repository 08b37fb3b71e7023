/**
 * Internal. When the values of two tables are equal, and the form in which they have equal bytes.
 */
@NullMarked
package io.overlap.input.equality;

import org.jspecify.annotations.NullMarked;
