<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<workbook xmlns="{namespace}" xmlns:r="{relationships}"><sheets>{sheets}</sheets></workbook>
