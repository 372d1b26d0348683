<?xml version="1.0" encoding="UTF-8"?>
<description xmlns="http://openoffice.org/extensions/description/2006">
  <identifier value="org.potask.calc"/>
  <version value="{{version}}"/>
  <display-name><name lang="en">PoT: ask a spreadsheet a question</name></display-name>
</description>
