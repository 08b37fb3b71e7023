/**
 * Internal. One operation's use of a Spark session. The packages below it hold Spark's and Hadoop's
 * unstable API.
 */
@NullMarked
package io.overlap.spark;

import org.jspecify.annotations.NullMarked;
