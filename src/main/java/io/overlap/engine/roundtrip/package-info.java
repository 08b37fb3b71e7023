/**
 * Internal. Sends the hash of each key to the task that owns its range, and gets one bit back for
 * each.
 */
@NullMarked
package io.overlap.engine.roundtrip;

import org.jspecify.annotations.NullMarked;
