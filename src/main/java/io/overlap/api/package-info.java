/**
 * Supported API: the operations, which run on Spark. Start from {@link io.overlap.api.Overlap}.
 *
 * <p>Their options, reports and errors are in {@link io.overlap.model}. No argument or result is
 * null unless it is marked {@code Nullable}.
 */
@NullMarked
package io.overlap.api;

import org.jspecify.annotations.NullMarked;
