"""Runs ktlint, fetched as the product fetches its own tools. Arguments go to ktlint."""

import os
import sys

from espressogym.spec.settings import load_settings
from espressogym.toolchain.jdk import ensure_jdk
from espressogym.toolchain.maven import resolve

settings = load_settings()
(jar,) = resolve(["com.pinterest.ktlint:ktlint-cli:1.8.0:all"], settings, transitive=False)
java = ensure_jdk(21, settings) / "bin/java"
os.execv(java, [java, "-XX:TieredStopAtLevel=1", "-jar", jar, "--relative", *sys.argv[1:]])
