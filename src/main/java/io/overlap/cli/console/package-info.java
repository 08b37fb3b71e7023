/**
 * Internal. What a command has of its process: standard streams, pipes, the log and a Spark
 * session.
 */
@NullMarked
package io.overlap.cli.console;

import org.jspecify.annotations.NullMarked;
