/**
 * Internal. Opens the inputs of a job, chooses their keys, and counts what is read. Start at {@code
 * Sources}.
 */
@NullMarked
package io.overlap.input;

import org.jspecify.annotations.NullMarked;
