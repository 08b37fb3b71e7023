"""Every flag of every command has a keyword, and every keyword a flag."""

import inspect

import overlap

# The session has its own settings, jars and log; further inputs are positional; reports are dicts.
NOT_KEYWORDS = {"help", "conf", "jars", "packages", "repositories", "verbose", "with", "json"}
NOT_FLAGS = {"spark"}


def commands(spec):
    below = [each.getCommandSpec() for each in spec.subcommands().values()]
    return [leaf for each in below for leaf in commands(each)] if below else [spec]


def keywords(function):
    parameters = inspect.signature(function).parameters.values()
    return {p.name for p in parameters if p.kind in (p.KEYWORD_ONLY, p.POSITIONAL_OR_KEYWORD)}


def test_flags_and_keywords_agree(spark):
    jvm = spark._jvm
    root = jvm.io.overlap.cli.commands.RootCommand(jvm.System.out, jvm.System.err)
    specs = commands(jvm.io.overlap.shaded.picocli.CommandLine(root).getCommandSpec())
    assert len(specs) > 20

    for spec in specs:
        *group, name = spec.qualifiedName().split()[1:]
        module = getattr(overlap, group[0]) if group else overlap
        named = keywords(getattr(module, name))
        if name == "query":
            named |= keywords(module.query_values)
        flags = {option.longestName()[2:].replace("-", "_") for option in spec.options()}

        assert named - NOT_FLAGS == flags - NOT_KEYWORDS, spec.qualifiedName()
        if "left_key" in flags:
            per_input = {flag.removeprefix("left_") for flag in flags if flag.startswith("left_")}
            assert keywords(overlap.Input) == per_input | {"source", "name"}
