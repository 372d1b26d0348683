<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<ds:datastoreItem ds:itemID="{{{guid}}}" xmlns:ds="{namespace}"><ds:schemaRefs>{schema}</ds:schemaRefs></ds:datastoreItem>
