/** Internal. One class for each command. It reads its options, calls the API and prints. */
@NullMarked
package io.overlap.cli.commands;

import org.jspecify.annotations.NullMarked;
