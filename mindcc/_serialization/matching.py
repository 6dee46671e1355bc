"""Which entry of a checkpoint goes into which parameter."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from mindcc._tensor.parameter import Parameter
from mindcc._tracing import naming


class Source(NamedTuple):
    """A key of the checkpoint, in two parts."""

    prefix: str
    name: str

    @property
    def key(self) -> str:
        return self.prefix + self.name


def sources_for(
    parameters: Mapping[str, Parameter], saved: Collection[str], strict: bool, paths: Mapping[str, str] | None = None
) -> dict[str, Source]:
    """For those of `parameters` that have one, by name. `paths` has further names for them.

    One spelling serves for the whole checkpoint, as one parameter's usual name may be another's regular one.
    """
    spellings = [{name: name for name in parameters}]
    for spell in (naming.usual_name, naming.regular_name):
        spellings.append({name: spell(x) if name == x.name else name for name, x in parameters.items()})
    spellings.append({name: (paths or {}).get(name, name) for name in parameters})
    distinct = [x for at, x in enumerate(spellings) if x not in spellings[:at]]
    return max((_sources(spelling, saved, strict) for spelling in distinct), key=_fit)


def _fit(sources: Mapping[str, Source]) -> tuple[int, ...]:
    prefixes = Counter(source.prefix for source in sources.values())
    return prefixes[""], len(sources), -len(prefixes)


def _sources(spelling: Mapping[str, str], saved: Collection[str], strict: bool) -> dict[str, Source]:
    owners = {name: own for own, name in spelling.items()}
    wanted = {name for name, count in Counter(spelling.values()).items() if count == 1}
    found = [Source("", name) for name in saved if name in wanted]
    if not strict:
        found += _prefixed(wanted.difference(saved), [key for key in saved if key not in owners], found)
    return {owners[source.name]: source for source in found}


def _prefixed(missing: set[str], unused: list[str], exact: list[Source]) -> list[Source]:
    """Takes one prefix after another: that which serves most names, or else the first that does not extend a rival.

    A prefix under which a key that is taken appears again marks other tensors, such as an optimizer's moments.
    """
    offers: dict[str, list[Source]] = defaultdict(list)
    heads: dict[str, set[str]] = defaultdict(set)
    for key in unused if missing else ():
        for at in range(1, len(key)):
            if key[at:] in missing and not key[at - 1 : at + 1].isdigit():
                offers[key[:at]].append(Source(key[:at], key[at:]))
            if key[at - 1] == ".":
                heads[key[at:]].add(key[:at])
    found, latest = list[Source](), exact
    while True:
        names, keys = {x.name for x in latest}, {x.key for x in latest}
        shadows = tuple({head for key in keys for head in heads[key]})
        offers = {
            prefix: rest
            for prefix, sources in offers.items()
            if not prefix.startswith(shadows)
            and (rest := [x for x in sources if x.name not in names and x.key not in keys])
        }
        if not offers:
            return found
        most = max(map(len, offers.values()))
        rivals = [prefix for prefix, sources in offers.items() if len(sources) == most]
        latest = offers[next(x for x in rivals if not any(x != other and x.endswith(other) for other in rivals))]
        found += latest
