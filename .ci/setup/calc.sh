# LibreOffice Calc runs the add-in, and a test clicks its toolbar on a virtual screen.
apt_install libreoffice-calc python3-uno xvfb xdotool
