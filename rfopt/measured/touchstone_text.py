"""Parses the text of a Touchstone file into its header, and one line of numbers for each frequency.

Faults are found here, while the line numbers are still known.
"""

import math
import re
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

import numpy as np

from rfopt import limits
from rfopt.arrays import Array
from rfopt.errors import InputError, quoted
from rfopt.measured.formats import TOUCHSTONE_NAME
from rfopt.measured.mixed_mode import Mode, read_modes
from rfopt.measured.text import line_error

Row = tuple[int, str, int]  # a line's number, its fields parted by blanks, and how many they are

_OPTIONS = {
    "unit": ("hz", "khz", "mhz", "ghz"),
    "parameter": ("s", "y", "z", "g", "h"),
    "format": ("ri", "ma", "db"),
}
_PORT_IMPEDANCE = re.compile(r"\s*port impedance\s*([-+.\d][-+.\de\s]*)", re.IGNORECASE)
_NUMBERS_ONLY = re.compile(r"\s*[-+.\d][-+.\deE\s]*")
_WITHOUT_DIGITS = str.maketrans("", "", "0123456789+-.eE \t")
_MARKS = '!#[,;"'
_NOISE_COLUMNS = 5
_MIXED_MODE = "mixed-mode order"


@dataclass
class Options:
    unit: str = "ghz"
    parameter: str = "s"
    format: str = "ma"
    reference: list[complex] = field(default_factory=lambda: [50])


@dataclass
class ParsedFile:
    options: Options
    ports: int = 0
    version_2: bool = False
    matrix: str = "full"
    order: str = "21_12"
    reference: list[complex] = field(default_factory=list)  # of each port
    modes: list[Mode] = field(default_factory=list)  # of each row, if the data is mixed mode
    port_impedances: Array | None = None
    wave_definition: str = "power"
    rows: list[Row] = field(default_factory=list)
    records: list[str] = field(default_factory=list)
    noise: list[list[str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass
class _Sections:
    options: list[tuple[int, str]] = field(default_factory=list)
    keywords: dict[str, tuple[int, list[str]]] = field(default_factory=dict)
    rows: list[Row] = field(default_factory=list)
    comments: list[tuple[int, str]] = field(default_factory=list)


def parse(path: Path, lines: list[str]) -> ParsedFile:
    sections = _sections(lines)
    if not sections.rows:
        raise InputError(f"{path.name} has no data. Export it again.")
    if "".join([text for _, text, _ in sections.rows]).translate(_WITHOUT_DIGITS):
        require_numbers(path, sections.rows)
    if not sections.options:
        raise InputError(
            f"{path.name} has no option line, so its units and format are unknown. "
            "Add the right one above the data, like: # MHz S RI R 50"
        )
    file = ParsedFile(read_options(path, *_option_line(path, sections)), rows=sections.rows)
    _read_keywords(path, sections.keywords, file)
    _group_records(path, sections.rows, file)
    _note_wrong_count(path, sections.keywords, file)
    _read_port_impedances(path, sections.comments, file)
    if _MIXED_MODE in sections.keywords:
        _read_mixed_mode(path, " ".join(sections.keywords[_MIXED_MODE][1]), file)
    return file


def _read_mixed_mode(path: Path, text: str, file: ParsedFile) -> None:
    if file.options.parameter in "gh" or file.noise or file.port_impedances is not None:
        raise InputError(
            f"{path.name} is mixed mode, with G or H parameters, noise data or port impedances in comments. "
            "Export single-ended S-parameters."
        )
    file.modes = read_modes(path.name, text, file.reference)


def _sections(lines: list[str]) -> _Sections:
    found, keyword, last_marked = _Sections(), "", _last_marked_line(lines)
    for number, line in enumerate(lines, 1):
        if number > last_marked and not keyword:  # the rest can only be rows, as most of a file is
            rest = enumerate(lines[number - 1 :], number)
            found.rows += [(k, text, count) for k, text in rest if (count := len(text.split()))]
            break
        line = line.replace('"', "").rstrip(",;")  # what a spreadsheet adds
        if "!" in line:
            line, _, comment = line.partition("!")
            found.comments.append((number, comment))
        is_plain = "," not in line and ";" not in line
        fields = line.split() if is_plain else _fields(line)
        if not fields:
            continue
        if fields[0][0] == "[":
            name, _, value = line.strip()[1:].lower().partition("]")
            keyword = " ".join(name.split())
            found.keywords[keyword] = (number, [value] if keyword == _MIXED_MODE else _fields(value))
            if keyword == "end":
                break
        elif fields[0][0] == "#":
            found.options.append((number, line.strip()[1:].lower()))
        elif keyword == "reference" and _awaits_references(found.keywords):
            found.keywords[keyword][1].extend(fields)
        elif keyword == _MIXED_MODE and fields[0][0].isalpha():
            found.keywords[keyword][1].append(line.lower())
        elif keyword != "begin information":
            found.rows.append((number, line if is_plain else " ".join(fields), len(fields)))
    return found


def _last_marked_line(lines: list[str]) -> int:
    """The number of the last line with a character that `_sections` acts on, or else 1."""
    text = "\n".join(lines)
    return text.count("\n", 0, max(0, *map(text.rfind, _MARKS))) + 1


def _awaits_references(keywords: dict[str, tuple[int, list[str]]]) -> bool:
    ports = "".join(keywords.get("number of ports", (0, []))[1])
    return ports.isdecimal() and len(keywords["reference"][1]) < int(ports[:6])


def _fields(line: str) -> list[str]:
    """Commas are decimal marks where something else parts the numbers, and separators otherwise."""
    fields = line.replace(";", " ").replace(", ", " ").split()
    if len(fields) > 1 and all(re.fullmatch(r"[^,.]*(,\d[^,.]*)?", text) for text in fields):
        return [text.replace(",", ".") for text in fields]
    return line.replace(";", " ").replace(",", " ").split()


def require_numbers(path: Path, rows: list[Row]) -> None:
    for number, text, _ in rows:
        fields = text.split()
        try:
            total = sum(map(float, fields))
        except ValueError:
            raise line_error(
                path, number, f"{quoted(' '.join(fields))} is not Touchstone data. Start a comment with '!'."
            ) from None
        if not math.isfinite(total) and not _is_zero_in_db(fields):
            raise line_error(path, number, "a value is NaN or infinite. Remove the row, or measure again.")


def _is_zero_in_db(fields: list[str]) -> bool:
    """A magnitude of exactly zero is written as -inf dB."""
    numbers = np.array(list(map(float, fields)))
    return bool(np.isfinite(numbers[0]) and (numbers < np.inf).all())


def _option_line(path: Path, sections: _Sections) -> tuple[int, str]:
    """The first option line counts, as the standard says. One that changes among the data is two files."""
    (number, text), *later = [option for option in sections.options if option[1].strip()] or sections.options
    for other_number, other in later:
        if other_number > sections.rows[0][0] and other.split() != text.split():
            raise line_error(path, other_number, "the option line changes. Keep one sweep per file.")
    return number, text


def read_options(path: Path, number: int, text: str) -> Options:
    """From an option line in lower case, without its `#`."""
    options = Options()
    reference: list[complex] = []
    for word in _fields(re.sub(r"\br\s*=?(?=[\s\d(.])|ohms?\b", " ", text + " ")):
        if option := next((name for name, words in _OPTIONS.items() if word in words), None):
            setattr(options, option, word)
        else:
            reference.append(_reference(path, number, word))
    options.reference = reference or options.reference
    return options


def _reference(path: Path, number: int, word: str) -> complex:
    try:
        return complex(word)
    except ValueError:
        raise line_error(
            path,
            number,
            f"{quoted(word)} is not a Touchstone option or reference. Write like: # MHz S RI R 50",
        ) from None


def _read_keywords(path: Path, keywords: dict[str, tuple[int, list[str]]], file: ParsedFile) -> None:
    def word(name: str, default: str, pattern: str) -> str:
        number, words = keywords.get(name, (1, [default]))
        if not re.fullmatch(pattern, " ".join(words)):
            raise line_error(path, number, f"[{name}] is missing or not valid Touchstone. Export it again.")
        return words[0]

    file.version_2 = word("version", "1", r"[12](\.\d+)?").startswith("2")
    file.ports = int(word("number of ports", _unstated_ports(path, file.rows), r"0*[1-9][0-9]{0,5}"))
    file.matrix = word("matrix format", "full", "full|lower|upper")
    file.order = word("two-port data order", "21_12", "21_12|12_21")
    if file.ports > limits.PORTS:
        raise InputError(f"{path.name} is past the limit of {limits.PORTS} ports. Export the ports needed.")
    file.reference = list(file.options.reference)
    if "reference" in keywords:
        number, words = keywords["reference"]
        file.reference = [_reference(path, number, text) for text in words]
    if len(file.reference) not in (1, file.ports):
        raise InputError(
            f"{path.name} needs one reference impedance, or one for each port. Check its header."
        )
    file.reference *= file.ports // len(file.reference)


def _unstated_ports(path: Path, rows: list[Row]) -> str:
    """From the name, else from a frequency's 1 + 2 n^2 numbers. Only its first row has an odd count."""
    if (in_name := TOUCHSTONE_NAME.search(path.name)) and in_name[1]:
        return in_name[1]
    count = rows[0][2] + sum(takewhile(lambda width: width % 2 == 0, (width for _, _, width in rows[1:])))
    ports = math.isqrt(count // 2)
    return str(ports) if count == 1 + 2 * ports**2 else ""


def _group_records(path: Path, rows: list[Row], file: ParsedFile) -> None:
    ports = file.ports
    size = 1 + (2 * ports * ports if file.matrix == "full" else ports * (ports + 1))
    width, *others = {width for _, _, width in rows}
    if width == size and not others:
        file.records = [text for _, text, _ in rows]
    elif ports <= 2 and width > size and not others and not _holds_wrapped_records(width, size):
        file.notes.append(f"{path.name} has {width} columns; the first {size} are used.")
        file.records = [" ".join(text.split()[:size]) for _, text, _ in rows]
    else:
        _join_rows(path, rows, size, file)


def _join_rows(path: Path, rows: list[Row], size: int, file: ParsedFile) -> None:
    """Where a frequency's numbers wrap over several rows, or noise data follows."""
    ports = file.ports
    record: list[str] = []
    began = 0
    for index, (number, text, _) in enumerate(rows):
        fields = text.split()
        if not record:
            began = number
            if ports == 2 and file.records and _is_noise(rows, index):
                file.noise.append(fields)
                continue
        elif len(fields) % 2 and not file.version_2:
            break  # only a row that starts with a frequency has an odd count
        record += fields
        if len(record) > size:
            break
        if len(record) == size:
            file.records.append(" ".join(record))
            record = []
    if record:
        raise line_error(
            path,
            began,
            f"this frequency does not have the {size} numbers of a {ports}-port Touchstone file. "
            "The file may be cut short or misnamed: export it again.",
        )


def _holds_wrapped_records(width: int, size: int) -> bool:
    """An even count cannot be a frequency and pairs: decimal commas were split, or rows joined."""
    return width % 2 == 0 and width > size + 1


def _is_noise(rows: list[Row], index: int) -> bool:
    """Noise rows have five columns. So has half of a wrapped record, but four more then follow."""
    following = rows[index + 1][2] if index + 1 < len(rows) else 0
    return rows[index][2] == _NOISE_COLUMNS and following in (0, _NOISE_COLUMNS)


def _note_wrong_count(path: Path, keywords: dict[str, tuple[int, list[str]]], file: ParsedFile) -> None:
    stated = "".join(keywords.get("number of frequencies", (0, []))[1])
    if stated and stated != str(len(file.records)):
        file.notes.append(f"{path.name} states {quoted(stated)} frequencies and holds {len(file.records)}.")


def _read_port_impedances(path: Path, comments: list[tuple[int, str]], file: ParsedFile) -> None:
    """Field solvers that do not renormalize give each point's reference in a comment after it."""
    blocks: list[list[str]] = []
    last_line = -1
    for number, comment in comments:
        if found := _PORT_IMPEDANCE.fullmatch(comment.replace(",", ".")):
            blocks.append(found[1].split())
            last_line = number
        elif number == last_line + 1 and _NUMBERS_ONLY.fullmatch(comment):
            blocks[-1] += comment.split()
            last_line = number
    if [len(block) for block in blocks] == [2 * file.ports] and len(file.records) > 1:
        file.notes.append(f"{path.name} gives a port impedance once, in a comment. It is the reference used.")
        blocks *= len(file.records)
    if len(blocks) < min(2, len(file.records)) or len(blocks[0]) < 2:
        return  # a remark of the user's
    try:
        z0 = np.array(blocks, float).view(complex)
        is_matrix = z0.shape[1] == file.ports**2
        diagonal = z0[:, :: file.ports + 1] if is_matrix else z0
        file.port_impedances = diagonal.reshape(len(file.records), file.ports)
    except ValueError:
        raise InputError(
            f"{path.name} gives a port impedance for only some points or ports. "
            "Export it renormalized to 50 ohm."
        ) from None
    stated = re.search(
        r"uses the (power|pseudo|traveling) definition", " ".join(text for _, text in comments)
    )
    file.wave_definition = stated[1] if stated else "traveling"
