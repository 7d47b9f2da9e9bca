"""What a column's name says that its values stand for."""

import re

_ID_WORDS = {"id", "ids", "uid", "uuid", "guid", "pid", "seqn", "identifier", "caseid", "userid"}
_ID_WORDS |= {"mrn", "ssn"}
_INDEX_WORDS = {"rownames", "unnamed"}
_PEOPLE = {"person", "patient", "subject", "participant", "respondent", "individual", "student"}
_PEOPLE |= {"pupil", "child", "customer", "user", "employee", "pt", "pat", "subj", "mrn", "ssn"}
_PLACES = {"school", "class", "classroom", "teacher", "village", "town", "city", "community"}
_PLACES |= {"district", "county", "state", "region", "country", "site", "centre", "center", "psu"}
_PLACES |= {"hospital", "clinic", "ward", "practice", "doctor", "physician", "provider", "facility"}
_PLACES |= {"household", "hh", "family", "firm", "company", "store", "branch", "team", "market"}
_PLACES |= {"cluster"}
_SUFFIXES = {"id", "no", "nr", "num", "number", "code", "name", "key"}


def name_words(name: str) -> set[str]:
    """The words of "patient_id", "PatientID" and the like, in lower case."""
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}


def named_like_id(name: str) -> bool:
    return not name_words(name).isdisjoint(_ID_WORDS | _INDEX_WORDS)


def names_a_repeatable_id(name: str) -> bool:
    """Not a saved index, which repeats after tables are stacked and then means nothing."""
    words = name_words(name)
    joined = names_a_place(name) and any(word.endswith("id") for word in words)
    return joined or names_a_person(name) or not words.isdisjoint(_ID_WORDS)


def names_a_person(name: str) -> bool:
    return _names_one_of(name, _PEOPLE)


def names_a_place(name: str) -> bool:
    """Or another home of several people."""
    return _names_one_of(name, _PLACES)


def _names_one_of(name: str, nouns: set[str]) -> bool:
    """As "school", "SchoolName" and "schoolid" do, and "school_years" does not."""
    words = {word.removesuffix("id") for word in name_words(name) - _SUFFIXES}
    return bool(words) and words <= nouns
