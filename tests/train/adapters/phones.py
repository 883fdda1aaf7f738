"""What the adapters' tests share."""

import re

import adbutils

from espressogym.device.adb import connect
from espressogym.device.errors import DeviceBusy
from espressogym.device.lease import lease
from espressogym.runtime.waiting import poll

BREAD = "shopping-list.marks-item-as-bought*"
SORT = "shopping-list.sorts-by-name*"
UNICODE = "mailer.weak-on-empty-list"
FINISH = {"kind": "finish"}


def tap(label, screen_text):
    return {"kind": "tap", "element": int(re.search(rf'\[(\d+)\] \w+ "{label}', screen_text)[1])}


def kill_app(serial, screen_text):
    """From outside, which makes it a fault of the infrastructure."""
    connect(serial).output(f"am force-stop {re.search(r'App: (.+)', screen_text)[1]}")


def is_free(serial):
    try:
        with lease(serial), lease(serial, holder="pool"):
            return True
    except DeviceBusy:
        return False


def serials():
    return {device.serial for device in adbutils.adb.device_list()}


def have_stopped(*stopping):
    return poll(serials, lambda running: running.isdisjoint(stopping), 20).isdisjoint(stopping)
