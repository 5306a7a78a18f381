"""Source code and settings, line for line inside one fence."""

import re

from scout_agent.sources.formats.document import Document
from scout_agent.sources.formats.file import File

SUFFIXES = frozenset(
    re.findall(
        r"\S+",
        """
        .bash .bat .c .cc .cfg .cjs .clj .cmake .conf .cpp .cs .css .dart .diff .el .erl .ex .exs
        .f90 .go .gradle .graphql .h .hcl .hpp .hs .ini .java .jl .js .jsx .kt .lua .m .mjs .mk .ml
        .nix .patch .php .pl .properties .proto .ps1 .py .pyi .r .rb .rs .scala .scss .sh .sql
        .svelte .swift .tf .toml .ts .tsx .vue .yaml .yml .zig .zsh
        """,
    )
)
NAMES = ("makefile", "dockerfile", "gemfile", "justfile", "cmakelists.txt", "requirements.txt")
LONGEST_USUAL_LINE = 120


def is_source(file: File) -> bool:
    if file.text.startswith("#!/"):
        return True
    if file.suffix not in SUFFIXES and file.name.lower() not in NAMES:
        return False
    if file.is_local:
        return True
    # On the web, index.php is a page and Node.js an article.
    has_short_lines = len(file.text) < LONGEST_USUAL_LINE * file.text.count("\n")
    return has_short_lines and "html" not in file.content_type and file.suffix != ".php"


def read(file: File) -> Document:
    source = file.text.replace("\f", "").rstrip()
    if not source:
        return Document("", "")
    fence = "`" * max([4, *(len(run) + 1 for run in re.findall("`{4,}", source))])
    language = file.suffix[1:] if file.suffix in SUFFIXES else ""
    return Document("", f"{fence}{language}\n{source}\n{fence}\n")
