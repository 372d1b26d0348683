' Puts the engine's cells and formulas on sheets. The orders are set out in pot_engine/host/orders.py.
Option Explicit

Private reader As New PotReader

' What a formula returns: order holds the height and width, then the cells by row.
Public Function Result(order As Variant) As Variant
    Dim block() As Variant, r As Long, c As Long

    If order(2) * order(3) = 1 Then
        Result = CellValue(order(4))
        Exit Function
    End If
    ReDim block(1 To order(2), 1 To order(3))
    For r = 1 To order(2)
        For c = 1 To order(3)
            block(r, c) = CellValue(order(3 + (r - 1) * order(3) + c))
        Next c
    Next r
    Result = block
End Function

' Order holds a sheet and an area that must be free, then each cell's address, value, format and weight.
Public Sub WriteCells(ByVal book As Workbook, order As Variant)
    Dim sheet As Worksheet, cell As Range, index As Long

    Set sheet = SheetNamed(book, order(2))
    If order(3) <> "" Then RequireFree sheet.Range(order(3))
    For index = 4 To UBound(order) Step 4
        Set cell = sheet.Range(order(index))
        If VarType(order(index + 1)) <> vbString Then
            cell.Value2 = CellValue(order(index + 1))
        ElseIf order(index + 1) = "" Then
            cell.ClearContents
        Else
            cell.Value2 = "'" & order(index + 1) ' Or Excel would read it as typed: a formula, a date.
        End If
        If order(index + 2) <> "" Then
            cell.NumberFormat = order(index + 2)
            cell.Font.Bold = order(index + 3)
        End If
    Next index
End Sub

' Order holds a sheet and the area to fill, then the arguments of POT_ASK.
Public Sub EnterFormula(ByVal book As Workbook, order As Variant)
    Dim target As Range, anchor As Object, formula As String

    Set target = book.Worksheets(order(2)).Range(order(3))
    RequireFree target
    formula = "=POT_ASK(" & order(4) & "," & order(5) & "," & order(6) & ")"
    Set anchor = target.Cells(1, 1)
    If reader.HasDynamicArrays(anchor) Then anchor.Formula2 = formula Else target.FormulaArray = formula
End Sub

' Order holds a sheet, then each area's address, number format, column width, wrapping and fill.
Public Sub FormatCells(ByVal book As Workbook, order As Variant)
    Dim area As Range, index As Long

    For index = 3 To UBound(order) Step 5
        Set area = book.Worksheets(order(2)).Range(order(index))
        If order(index + 1) <> "" Then area.NumberFormat = order(index + 1)
        If order(index + 2) > 0 Then area.ColumnWidth = order(index + 2)
        If order(index + 3) Then
            area.WrapText = True
            area.VerticalAlignment = xlTop
        End If
        If order(index + 4) <> "" Then area.Interior.Color = Colour(order(index + 4))
    Next index
End Sub

' Order holds a sheet, then the cell that is in the last title row and in the column to hide.
Public Sub LayOut(ByVal book As Workbook, order As Variant)
    Dim sheet As Worksheet

    Set sheet = book.Worksheets(order(2))
    sheet.Range(order(3)).EntireColumn.Hidden = True
    On Error Resume Next ' Without a printer, Excel refuses to set up a page.
    With sheet.PageSetup
        .Orientation = xlLandscape
        .Zoom = False
        .FitToPagesWide = 1
        .FitToPagesTall = False
        .PrintTitleRows = "$1:$" & sheet.Range(order(3)).Row
    End With
End Sub

' Order holds a name, then a sheet and address or else a constant, then whether it is hidden.
Public Sub DefineName(ByVal book As Workbook, order As Variant)
    If order(3) <> "" Then
        book.Names.Add Name:=order(2), RefersTo:="='" & Replace(order(3), "'", "''") & "'!" & order(4), Visible:=Not order(6)
    ElseIf order(5) <> "" Then
        book.Names.Add Name:=order(2), RefersToR1C1:="=" & order(5), Visible:=Not order(6)
    Else
        On Error Resume Next ' It may never have been added.
        book.Names(order(2)).Delete
    End If
End Sub

' Order holds a sheet, then addresses.
Public Sub SelectCells(ByVal book As Workbook, order As Variant)
    Dim sheet As Worksheet, chosen As Range, index As Long

    Set sheet = book.Worksheets(order(2))
    If sheet.Visible <> xlSheetVisible Then Exit Sub
    Set chosen = sheet.Range(order(3))
    For index = 4 To UBound(order)
        Set chosen = Application.Union(chosen, sheet.Range(order(index)))
    Next index
    sheet.Activate
    chosen.Select
End Sub

' Numbers come as Double, so a Long is the number of an error.
Private Function CellValue(ByVal sent As Variant) As Variant
    If VarType(sent) = vbLong Then CellValue = CVErr(sent) Else CellValue = sent
End Function

Private Function Colour(ByVal digits As String) As Long
    Colour = RGB(CLng("&H" & Mid$(digits, 1, 2)), CLng("&H" & Mid$(digits, 3, 2)), CLng("&H" & Mid$(digits, 5, 2)))
End Function

Private Sub RequireFree(ByVal area As Range)
    Dim isTaken As Boolean

    If IsNull(area.MergeCells) Then isTaken = True Else isTaken = area.MergeCells
    If isTaken Or Application.WorksheetFunction.CountA(area) > 0 Then
        Err.Raise 1000, "PoT", area.Address(False, False) & " is not empty, so nothing was written."
    End If
End Sub

Private Function SheetNamed(ByVal book As Workbook, ByVal sheetName As String) As Worksheet
    Dim sheet As Worksheet, showing As Object

    For Each sheet In book.Worksheets
        If StrComp(sheet.Name, sheetName, vbTextCompare) = 0 Then
            Set SheetNamed = sheet
            Exit Function
        End If
    Next sheet
    Set showing = book.ActiveSheet
    Set sheet = book.Worksheets.Add(After:=book.Sheets(book.Sheets.Count))
    sheet.Name = sheetName
    showing.Activate
    Set SheetNamed = sheet
End Function
