/**
 * Internal. What code inside a task needs: memory, spill files, and accumulators that stay exact
 * under retries.
 */
@NullMarked
package io.overlap.spark.task;

import org.jspecify.annotations.NullMarked;
