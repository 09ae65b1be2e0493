"""Get browsers for the tests: those on PATH; else Debian's when root; else Playwright's Chromium.

Where Firefox cannot be had, its one test is skipped.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

PACKAGES = {"chromium": "chromium-browser", "firefox-esr": "firefox"}
absent = [
    name for name, alias in PACKAGES.items() if not (shutil.which(name) or shutil.which(alias))
]
is_root = hasattr(os, "geteuid") and os.geteuid() == 0
release = Path("/etc/os-release")
if absent and is_root and release.exists() and "ID=debian" in release.read_text().split():
    quiet = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    for arguments in (["update"], ["install", "--yes", *absent]):
        subprocess.run(["apt-get", "-qq", *arguments], check=True, env=quiet)
elif "chromium" in absent:
    subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
