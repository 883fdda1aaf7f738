"""Rows in the layout of google/mobile-actions."""

import json

from espressogym.train.toolcalls.tasks import open_tasks


def tool(name, required=(), **types):
    properties = {each: {"type": kind} for each, kind in types.items()}
    parameters = {"type": "OBJECT", "properties": properties, "required": list(required)}
    return {"function": {"name": name, "description": f"Does {name}.", "parameters": parameters}}


def call(name, **arguments):
    return {"function": {"name": name, "arguments": arguments}}


TOOLS = [
    tool("mail", ["to", "subject"], to="STRING", subject="STRING", copies="INTEGER"),
    tool("light_on"),
    tool("light_off"),
    tool("volume", ["level"], level="INTEGER", quiet="BOOLEAN"),
]
MAIL = call("mail", to="a@example.com", subject="Café")


def row(*answers, split="train"):
    messages = [{"role": "developer", "content": "It is Monday."}]
    for number, calls in enumerate(answers):
        messages += [
            {"role": "user", "content": f"Request {number}"},
            {"role": "assistant", "tool_calls": calls},
        ]
    return {"metadata": split, "tools": TOOLS, "messages": messages}


def write(folder, *rows):
    path = folder / "tasks.jsonl"
    path.write_text("".join(json.dumps(each) + "\n" for each in rows))
    return path


def task(folder, *answers):
    return open_tasks(write(folder, row(*answers)))[0]
