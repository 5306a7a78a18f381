"""A page that React streams: late parts come hidden at its end, and scripts move them up."""

import re

from scout_agent.sources.formats.html.tree import Element, remove

MOVE = re.compile(r"""\$R([CRS])\(\s*["']([^"']+)["']\s*,\s*["']([^"']+)["']""")
# What shows until a part has come, such as "Loading…".
STAND_IN = re.compile(
    r"(<!--\$\?--><template [^<>]*></template>)(?:(?!<!--/?\$).){0,20000}+(?=<!--/\$)", re.S
)


def without_stand_ins(source: str) -> str:
    return STAND_IN.sub(r"\1", source)


def put_parts_in_place(tree: Element) -> None:
    moves = MOVE.findall(" ".join(tree.xpath("//script/text()")))
    by_id = {element.get("id"): element for element in tree.xpath("//*[@id]")} if moves else {}
    for kind, first, second in moves:
        place, part = map(by_id.get, (second, first) if kind == "S" else (first, second))
        if place is None or part is None or part in (place, *place.iterancestors()):
            continue
        children, text = list(part), part.text
        for child in reversed(children):
            place.addnext(child)
        if children:  # what followed the place must now follow them
            children[-1].tail, place.tail = (children[-1].tail or "") + (place.tail or ""), None
        remove(part)
        remove(place)
        place.text = text
