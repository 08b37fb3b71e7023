/**
 * Internal. The jobs whose result is a set of keys or some rows, their destinations, and {@code
 * --explain}.
 */
@NullMarked
package io.overlap.job.sets;

import org.jspecify.annotations.NullMarked;
