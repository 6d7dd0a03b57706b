"""Rewording the core's messages for pages.

A message from the core names a flag or a command, as in "give --header none". On a page it names
the field or the button instead: "set “Header” to none". Whatever a page shows from the core goes
through ``for_page`` or ``explain``. What a message quotes is the user's text, and stays as it is.
"""

import re
from collections.abc import Collection

from gpgm_core.errors import describe

from .form_fields import FIELDS, SPOKEN_KEYS, TARGET_TITLE, as_shown, choices_of

_MEND = "press Repair or Resume beside it on the runs page"
PHRASES = {
    # Where a flag has no field, or the field needs other words than the flag.
    "the parent limit (--max-parents)": "--max-parents",
    "the number of rows or columns (--population, --positions)": "the population, or --positions",
    "A target is a column of your data, so give --data too.": (
        "--target needs a table. Choose one, or empty that field."
    ),
    "name that as the target": "name that in --target",
    "Leave out that, or --target-kind.": "Take it out of there, or reset --target-kind.",
    "So mcmc and run --data refuse it as a feature, and learn reads it as labels.": (
        "So it is refused as a feature."
    ),
    ", learn gives missing cells a state, and a fit": ", and a fit",
    "To add seeds, give only --name and --runs.": "To add seeds to it, untick every treatment.",
    "Choose treatments with --sweep treatment=A,B.": "Untick one, or change the settings.",
    "under another --name": "in a run with another name",
    "Give keep= to a recorder, or --keep to gpgm import.": (
        "Give keep= to a recorder, or fill in --keep when you import."
    ),
    "Fix some positions with --given, as in 2=+,3=x.": "Click a position, and fix its symbol.",
    " Choose some with --generations.": " The command gpgm export can choose some of them.",
    "Analyse it again with --fitness-classes 4.": "Analyse it again, and give --fitness-classes 4.",
    "over bootstrap --resamples": "over bootstrap resamples",
    "use gpgm resume on this run with --source FILE, once for each file or folder": (
        "import the files again, or give them to the command gpgm resume"
    ),
    "Try fewer workers, or a smaller population": "Try a smaller population",
    # Where a button does what a command does.
    "remove it with gpgm delete": "delete it on the runs page",
    "remove the bands with gpgm delete": "delete the bands on the runs page",
    "as with gpgm delete": "as with Delete on the runs page",
    "with gpgm resume": "with Resume on the runs page",
    "use gpgm resume.": "press Resume on the runs page.",
    "Run gpgm resume on the run": "On the runs page, repair the run",
    "Use gpgm list to see": "The runs page shows",
}

_TITLES = {key.replace("_", "-"): str(field.title) for key, field in FIELDS.items()}
_TITLES["target"] = TARGET_TITLE

# Each pattern that starts with this alternative steps over a quotation.
_QUOTED = r"""(?P<quoted>(?<!\w)'(?:[^'\\]|\\.)*'(?!\w)|(?<!\w)"(?:[^"\\]|\\.)*"(?!\w))"""
_FLAG = re.compile(
    _QUOTED + r"|(?P<verb>\b(?:[Gg]ive|Try|leave out|or|otherwise) )?"
    r"(?<![\w-])--(?P<flag>[a-z]+(?:-[a-z]+)*)"
    r"(?: (?P<word>[a-z0-9]+\b|(?=')))?"
)
_MISMATCH = re.compile(_QUOTED + rf"|(?P<verb>with|has) (?P<key>{SPOKEN_KEYS})(?= \S+, not )")
_UNUSED = re.compile(r"The setting '([a-z-]+)' (has no effect, because .*?\.) Leave it out\.")
_RESUME_COMMAND = re.compile(r"run: gpgm resume \S+")
_DELETE_COMMAND = re.compile(r"with: gpgm delete \S+")
_UNREADABLE_NUMBER = re.compile(r"a valid (integer|number), unable to parse string as an? \w+")


def explain(error: BaseException) -> str:
    """Return the one message that a page shows for a failure."""
    return for_page(describe(error))


def for_page(message: str, lacking: Collection[str] = ()) -> str:
    """Name fields and buttons in place of flags and commands.

    Args:
        lacking: Settings that this form has no field for. Advice to use them is left out.

    >>> for_page("Give --header none if '--header' is a remark.")
    "Set “Header” to none if '--header' is a remark."
    """
    for phrase, reworded in PHRASES.items():
        message = message.replace(phrase, reworded)
    for key in lacking:
        message = _without_advice(message, key)
    message = _RESUME_COMMAND.sub(f"{_MEND}.", message)
    message = _DELETE_COMMAND.sub("with Delete on the runs page.", message)
    message = _UNREADABLE_NUMBER.sub(_kind_of_number, message)
    message = _UNUSED.sub(_unused_field, message)
    message = _MISMATCH.sub(_mismatched_field, message)
    return _FLAG.sub(_field_for_flag, message)


def stored_warning(warning: str) -> str:
    """Reword a warning that a run has kept from its import, and say where its fields are."""
    reworded = for_page(warning)
    if reworded == warning:
        return warning
    return f"{reworded} That is in the Import form, on the runs page."


def _without_advice(message: str, key: str) -> str:
    """Drop a closing clause, or else a whole later sentence, that names this setting's flag."""
    flag = "--" + key.replace("_", "-")
    message = re.sub(rf", or [^.,]*{flag}[^.]*", "", message)
    return re.sub(rf"(?<=\.) [^.]*{flag}[^.]*\.", "", message)


def _kind_of_number(match: re.Match[str]) -> str:
    return "a whole number" if match[1] == "integer" else "a number"


def _unused_field(match: re.Match[str]) -> str:
    flag, reason = match.groups()
    key = flag.replace("-", "_")
    if key not in FIELDS:
        return match[0]
    default = as_shown(key, FIELDS[key].default)
    advice = f"Put it back to {default}." if default else "Empty it."
    return f"“{_TITLES[flag]}” {reason} {advice}"


def _mismatched_field(match: re.Match[str]) -> str:
    if match["quoted"]:
        return match[0]
    title = _TITLES[match["key"].replace(" ", "-")]
    return f"{match['verb']} {title.lower()}"


def _field_for_flag(match: re.Match[str]) -> str:
    """Reword a flag with the verb before it, and the word after it, which may be its value."""
    flag = match["flag"]
    if match["quoted"] or flag not in _TITLES:
        return match[0]
    field = f"“{_TITLES[flag]}”"
    verb = match["verb"] or ""
    word = match["word"]
    rest = "" if word is None else f" {word}"
    has_value = word is not None and _is_value(flag, word)

    if verb == "leave out ":
        return f"reset {field}{rest}"
    if verb == "Try ":
        return f"Try {field} set to{rest}"
    if verb in ("or ", "otherwise "):
        return f"{verb}set {field} to{rest}" if has_value else f"{verb}{field}{rest}"
    if not verb:
        return f"{field} set to{rest}" if has_value else f"{field}{rest}"
    is_set = has_value or word == "a"  # as in "give --encoding a name"
    reworded = f"set {field} to{rest}" if is_set else f"fill in {field}{rest}"
    return reworded[0].upper() + reworded[1:] if verb.istitle() else reworded


def _is_value(flag: str, word: str) -> bool:
    """An empty word stands for a quotation that follows."""
    key = flag.replace("-", "_")
    choices = choices_of(key) if key in FIELDS else []
    return word in ("", "none", *choices) or word.isdecimal()
