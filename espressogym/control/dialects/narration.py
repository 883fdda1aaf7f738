"""An action in a short sentence, for a prompt's history and a demonstration's reasoning."""

from espressogym.control.actions import Action
from espressogym.control.elements import quote
from espressogym.control.gestures import direction_of, gesture_of, node_of
from espressogym.control.observation import Observation

_LONGEST_QUOTATION = 200


def narrate(action: Action, seen: Observation) -> str:
    """It names the element, whose number means nothing once the screen has changed."""
    node = node_of(action, seen) if action.placed else None
    what = ""
    if named := next((each for each in seen.elements if each.node is node), None):
        name = named.label or named.id
        what = f"the {named.role} {_short(name)}" if name else f"the {named.role}"
    match action.kind:
        case "tap" | "double_tap" | "long_press":
            return f"{action.kind.replace('_', ' ').capitalize()} {what or 'the screen'}."
        case "type":
            verb = "Replace the text with" if action.replace else "Type"
            return f"{verb} {_short(action.text)}{what and f' in {what}'}."
        case "scroll" | "swipe":
            stroke = gesture_of(action, seen)
            way = action.direction or direction_of(stroke.at, stroke.to)
            return f"{action.kind.capitalize()} {way}{what and f' on {what}'}."
        case "key" | "back" | "home":
            return f"Press {(action.key or action.kind).capitalize()}."
        case "open_app":
            return f"Open {_short(action.app)}."
        case "wait":
            return "Wait."
        case "finish":
            return "It cannot be done." if action.status == "infeasible" else "The task is done."


def _short(text: str | None) -> str:
    return quote((text or "")[:_LONGEST_QUOTATION])
