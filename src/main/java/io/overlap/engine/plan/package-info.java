/**
 * Internal. The planner, and one plan for each way to compute an operation. Start at {@code
 * Planner}.
 */
@NullMarked
package io.overlap.engine.plan;

import org.jspecify.annotations.NullMarked;
