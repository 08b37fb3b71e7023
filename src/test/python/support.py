import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]


def file(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def rows(result):
    with result:
        return [tuple(row) for row in result.df.collect()]


def keys(result):
    return sorted(key for (key,) in rows(result))


def run(*command, **options):
    words = [str(word) for word in command]
    return subprocess.run(words, capture_output=True, encoding="utf-8", timeout=900, **options)


def output_of(*command, **options):
    ran = run(*command, **options)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout
