# Chromium opens the recomputation report, which checks its own arithmetic.
apt_install chromium
