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
  private static final List<Set<String>> LAYERS =
      List.of(
          Set.of("cli"),
          Set.of("generator"),
          Set.of("api"),
          Set.of("job"),
          Set.of("buckets", "bloom", "bitmap"),
          Set.of("input", "output", "report"),
          Set.of("spark"),
          Set.of("store"),
          Set.of("kernel"),
          Set.of("model"));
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
    return type.getName().split("\\.", -1)[2];
  }

  private static int layer(JavaClass type) {
    return IntStream.range(0, LAYERS.size())
        .filter(layer -> LAYERS.get(layer).contains(part(type)))
        .findFirst()
        .orElseThrow(() -> new AssertionError(type.getName() + " is in no layer."));
  }
}
