"""One model of source code for every language: scopes, statements, string literals and message templates."""

from index.syntax.files import Syntax, read_syntax
from index.syntax.languages import SOURCE_ENDINGS, language_of
from index.syntax.source import SourceFile
from index.syntax.statements import Branch, Statement
from index.syntax.templates import Placeholder, Template, TemplateMatch
from index.syntax.tokens import Token

__all__ = [
    "SOURCE_ENDINGS",
    "Branch",
    "Placeholder",
    "SourceFile",
    "Statement",
    "Syntax",
    "Template",
    "TemplateMatch",
    "Token",
    "language_of",
    "read_syntax",
]
