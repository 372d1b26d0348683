# LibreOffice opens and recalculates the workbooks that the tests write.
apt_install libreoffice-calc
