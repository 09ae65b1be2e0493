"""Obtain a browser for the tests: Chromium on PATH; else Debian's when root; else Playwright's."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

if not (shutil.which("chromium") or shutil.which("chromium-browser")):
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    release = Path("/etc/os-release")
    if is_root and release.exists() and "ID=debian" in release.read_text().split():
        quiet = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        for arguments in (["update"], ["install", "--yes", "chromium"]):
            subprocess.run(["apt-get", "-qq", *arguments], check=True, env=quiet)
    else:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
