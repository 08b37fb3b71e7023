package io.overlap.cli.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.model.Input;
import io.overlap.model.internal.Printable;
import java.io.StringWriter;
import java.util.List;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.WriterAppender;
import org.apache.logging.log4j.core.config.Configurator;
import org.junit.jupiter.api.Test;

class MaskedLogTest {
  @Test
  void optionValuesAndCredentialsAreMaskedInMessagesAndTraces() {
    var written = new StringWriter();
    WriterAppender appender =
        WriterAppender.createAppender(null, null, written, "test", false, false);
    appender.start();
    Logger root = (Logger) LogManager.getRootLogger();
    Level level = root.getLevel();
    root.addAppender(appender);
    Configurator.setRootLevel(Level.ERROR);
    List<Input> inputs = List.of(Input.of("t").withOption("password", "open-sesame"));

    var masked = new MaskedLog(text -> Printable.withoutSecrets(inputs, text));
    try {
      root.error("Reading s3a://ann:pw@bucket/x");
      root.error("Failed", new IllegalStateException("Refused open-sesame"));
      root.error("Nothing to hide");
    } finally {
      masked.close();
      root.removeAppender(appender);
      Configurator.setRootLevel(level);
    }

    assertThat(written.toString())
        .contains("s3a://***@bucket/x", "Refused ***", "Nothing to hide")
        .doesNotContain("open-sesame", "ann:pw");
  }
}
