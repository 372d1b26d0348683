# LibreOffice Calc runs the add-in and recalculates what the tests write. One test clicks its toolbar on a virtual screen.
apt_install libreoffice-calc python3-uno xvfb xdotool
