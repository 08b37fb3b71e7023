package io.overlap;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LayeringTest {
  // A package may import those in the rows below its own.
  private static final List<Set<String>> LAYERS =
      List.of(
          Set.of("cli"),
          Set.of("cli.commands"),
          Set.of("cli.options"),
          Set.of("cli.console"),
          Set.of("generator", "sql"),
          Set.of("sql.exec"),
          Set.of("api", "sql.functions", "sql.task"),
          Set.of("job.compare", "job.filters", "job.diff", "job.history"),
          Set.of("job.sets"),
          Set.of("job.lifecycle"),
          Set.of("engine.plan", "input"),
          Set.of("input.equality"),
          Set.of(
              "engine.prefilter",
              "engine.rows",
              "engine.sort",
              "input.csv",
              "input.json",
              "input.table",
              "input.integers"),
          Set.of("engine.buckets", "engine.bloom", "engine.bitmap", "input.text", "input.parquet"),
          Set.of("engine.roundtrip"),
          Set.of("engine", "input.records", "output.table"),
          Set.of("input.files", "output.format", "output.publish", "report"),
          Set.of("spark.shuffle", "spark.rows"),
          Set.of("spark", "spark.values"),
          Set.of("spark.task"),
          Set.of("store"),
          Set.of("store.format", "store.files"),
          Set.of("kernel.integers"),
          Set.of("kernel.roaring", "kernel.filter"),
          Set.of("kernel.keys"),
          Set.of("model"));
  // Each of these and its parent import each other.
  private static final Set<String> PARTS_OF_THEIR_PARENT =
      Set.of("spark.storage", "model.internal");

  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.overlap");

  @Test
  void packagesDependOnlyOnLowerLayers() {
    List<String> upward =
        PRODUCT.stream()
            .flatMap(origin -> origin.getDirectDependenciesFromSelf().stream())
            .filter(
                use ->
                    !isAllowed(use.getOriginClass(), use.getTargetClass().getBaseComponentType()))
            .map(use -> use.getDescription())
            .toList();
    assertThat(upward).isEmpty();
  }

  @Test
  void theEngineKnowsNoPathsFormatsOptionsOrReports() {
    noClasses()
        .that()
        .resideInAPackage("io.overlap.engine..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "io.overlap.input..",
            "io.overlap.output..",
            "io.overlap.report..",
            "io.overlap.spark.storage..",
            "org.apache.hadoop..")
        .orShould()
        .dependOnClassesThat()
        .haveNameMatching("io\\.overlap\\.model\\.(Input|Output|Options|Report)")
        .check(PRODUCT);
  }

  @Test
  void theEdgesKnowNothingOfTheEngine() {
    noClasses()
        .that()
        .resideInAnyPackage("io.overlap.input..", "io.overlap.output..", "io.overlap.report..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.overlap.engine..")
        .check(PRODUCT);
  }

  @Test
  void theLowestLayersNeedNoSpark() {
    noClasses()
        .that()
        .resideInAnyPackage("io.overlap.store..", "io.overlap.kernel..", "io.overlap.model..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.spark..", "org.apache.hadoop..", "scala..")
        .check(PRODUCT);
  }

  @Test
  void onlyTheCommandLineParsesArgumentsOrExits() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.overlap.cli..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("picocli..")
        .orShould()
        .callMethod(System.class, "exit", int.class)
        .check(PRODUCT);
  }

  private static boolean isAllowed(JavaClass origin, JavaClass target) {
    return !target.getName().startsWith("io.overlap.")
        || part(origin).equals(part(target))
        || layer(origin) < layer(target);
  }

  private static String part(JavaClass type) {
    String name = type.getPackageName().substring("io.overlap.".length());
    return PARTS_OF_THEIR_PARENT.contains(name) ? name.substring(0, name.indexOf('.')) : name;
  }

  private static int layer(JavaClass type) {
    return IntStream.range(0, LAYERS.size())
        .filter(layer -> LAYERS.get(layer).contains(part(type)))
        .findFirst()
        .orElseThrow(() -> new AssertionError(type.getName() + " is in no layer."));
  }
}
