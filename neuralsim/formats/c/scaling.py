"""A TableTransformer in C: the scaling of numbers, the categories and the empty cells."""

import math

from neuralsim.formats.c import syntax
from neuralsim.transformers.columns import Column, NumberColumn, TextColumn

_DECLARATIONS = """\
/* A row of the table is an array of these columns. An empty number is NAN.
{columns} */
#define ^_COLUMNS {count}
extern const char *const @_column_names[];
/* The number to put in a text column. It is -1 for a text that training never saw, which sets
   none of that column's inputs. The text must be spelt exactly; an empty cell is "". */
double @_category(int column, const char *text);
/* Scales a row as the training rows were scaled. */
void @_transform(const double row[^_COLUMNS], @_real inputs[^_INPUTS]);"""

_CATEGORY = """\
double @_category(int column, const char *text)
{{
    if (column < 0 || column >= ^_COLUMNS) return -1.0;
    for (long i = @_first_category[column]; i < @_first_category[column + 1]; i++)
        if (strcmp(@_categories[i], text) == 0) return (double)(i - @_first_category[column]);
    return -1.0;
}}"""

_TRANSFORM = """\
void @_transform(const double row[^_COLUMNS], @_real inputs[^_INPUTS])
{{
    double x;
    for (long i = 0; i < ^_INPUTS; i++) inputs[i] = 0;{lines}
}}"""

_MEANINGS = {
    "number": "a number",
    "text": "a text, as a category's number",
    "ignored": "ignored",
    "time": "seconds since midnight",
}


def declarations(columns: list[Column], style: syntax.Style) -> str:
    lines = (
        f"     {place}: {syntax.string(column.name)}, "
        + _MEANINGS.get(column.kind, "a date, as seconds since 1970")
        for place, column in enumerate(columns)
    )
    return style.fill(_DECLARATIONS, columns="\n".join(lines), count=len(columns))


def definitions(columns: list[Column], style: syntax.Style) -> list[str]:
    categories: list[str] = []
    starts, lines, first = [0], [], 0
    for place, column in enumerate(columns):
        if column.inputs:
            lines += ["", f"x = row[{place}]; /* {syntax.string(column.name)} */"]
        if isinstance(column, NumberColumn):
            lines += map(style.expand, _number_lines(column, first))
        elif isinstance(column, TextColumn):
            categories += column.categories
            lines.append(
                f"if (x >= 0 && x < {len(column.categories)}) inputs[{first} + (long)x] = 1;"
            )
        starts.append(len(categories))
        first += len(column.inputs)
    return [
        style.strings("const char *const @_column_names", (column.name for column in columns)),
        style.strings("static const char *const @_categories", categories),
        style.array("static const long @_first_category", map(str, starts), 16),
        style.fill(_CATEGORY),
        style.fill(_TRANSFORM, lines="".join(f"\n    {line}".rstrip(" ") for line in lines)),
    ]


def _number_lines(column: NumberColumn, first: int) -> list[str]:
    center, scale, fill = map(syntax.number, (column.center, column.scale, column.fill))
    lines = [f"if (x == {syntax.number(code)}) x = NAN;" for code in column.missing]
    if column.scale:
        lines.append(f"inputs[{first}] = (@_real)(((isnan(x) ? {fill} : x) - {center}) / {scale});")
    others = [
        f"{wave}({2 * math.pi!r} * x / {syntax.number(period)})"
        for period in column.periods
        for wave in ("sin", "cos")
    ]
    if column.tail:
        others.append("(asinh((x - {}) / {}) / {})".format(*map(syntax.number, column.tail)))
    for place, other in enumerate(others, first + 1):
        lines.append(f"if (!isnan(x)) inputs[{place}] = (@_real){other};")
    if column.marks_empty:
        lines.append(f"if (isnan(x)) inputs[{first + len(column.inputs) - 1}] = 1;")
    return lines or ["(void)x;"]
