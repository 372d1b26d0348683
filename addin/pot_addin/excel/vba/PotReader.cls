' Describes ranges to the engine, in the form that pot_engine/host/excerpt.py sets out.
Option Explicit

Private Const TITLE_ROWS As Long = {{title_rows}}
Private Const AUDIT_SHEET As String = {{audit_sheet}}

' A range as far as the sheet is used, with its title rows, and the margin to the left of those.
Public Function Excerpt(ByVal target As Range) As Variant
    Dim sheet As Worksheet, used As Range, block As Range, margin As Range
    Dim top As Long, bottom As Long, last As Long, parts As Collection

    Set sheet = target.Worksheet
    Set used = sheet.UsedRange
    top = Larger(1, target.Row - TITLE_ROWS)
    bottom = Larger(target.Row, Smaller(LastRow(target), LastRow(used)))
    last = Larger(target.Column, Smaller(LastColumn(target), LastColumn(used)))
    Set block = sheet.Range(sheet.Cells(top, target.Column), sheet.Cells(bottom, last))
    Set parts = Heading(target)
    parts.Add Described(block, SpilledInto(block, target.Row - top))
    If used.Column < target.Column Then
        Set margin = sheet.Range(sheet.Cells(top, used.Column), sheet.Cells(Smaller(bottom, target.Row + 1), target.Column - 1))
        parts.Add Described(margin, SpilledInto(margin, margin.Rows.Count))
    End If
    Excerpt = Listed(parts)
End Function

Public Function WholeSheet(ByVal sheet As Worksheet) As Variant
    Dim answers As New Collection, defined As Name, parts As Collection

    For Each defined In sheet.Parent.Names
        If defined.Name Like "PoT_Answer_#*" And Not defined.Name Like "PoT_Answer_*_*" Then
            If InStr(defined.RefersTo, "#REF!") = 0 Then
                If defined.RefersToRange.Worksheet.Name = sheet.Name Then answers.Add Array(defined.RefersToRange.Address, "")
            End If
        End If
    Next defined
    Set parts = Heading(sheet.UsedRange)
    parts.Add Described(sheet.UsedRange, answers)
    WholeSheet = Listed(parts)
End Function

' The last row of the audit sheet, by which the engine knows whether its pins are still current.
Public Function AuditStamp(ByVal book As Workbook) As Variant
    Dim sheet As Worksheet, used As Range

    For Each sheet In book.Worksheets
        If StrComp(sheet.Name, AUDIT_SHEET, vbTextCompare) = 0 Then
            Set used = sheet.UsedRange
            AuditStamp = Array(used.Address, used.Rows(used.Rows.Count).Value2)
        End If
    Next sheet
End Function

' All the cells that a cell's formula fills.
Private Function Filled(ByVal cell As Range) As Range
    Dim late As Object

    Set Filled = cell
    If cell.HasArray Then Set Filled = cell.CurrentArray
    Set late = cell
    If IsSpilled(cell) Then Set Filled = late.SpillParent.SpillingToRange
End Function

' As Object, because older Excel would not compile a member that it lacks.
Public Function IsSpilled(ByVal cell As Object) As Boolean
    If HasDynamicArrays(cell) Then IsSpilled = cell.HasSpill
End Function

Public Function HasDynamicArrays(ByVal cell As Object) As Boolean
    On Error GoTo older
    HasDynamicArrays = Not IsEmpty(cell.HasSpill)
older:
End Function

' An array of a collection's items, or Empty if it has none.
Public Function Listed(ByVal items As Collection) As Variant
    Dim result() As Variant, item As Variant, index As Long

    If items.Count = 0 Then Exit Function
    ReDim result(0 To items.Count - 1)
    For Each item In items
        result(index) = item
        index = index + 1
    Next item
    Listed = result
End Function

Private Function Heading(ByVal target As Range) As Collection
    Dim parts As New Collection, book As Workbook

    Set book = target.Worksheet.Parent
    parts.Add target.Worksheet.Name
    parts.Add target.Address
    parts.Add book.Date1904
    parts.Add Tables(target.Worksheet)
    Set Heading = parts
End Function

' The answers in a block's first rows, whose formulas may lie outside it.
Private Function SpilledInto(ByVal block As Range, ByVal height As Long) As Collection
    Dim answers As New Collection, cell As Range

    If height > 0 Then
        For Each cell In block.Resize(height).Cells
            If Not IsEmpty(cell.Value2) Then AddAnswer cell, answers
        Next cell
    End If
    Set SpilledInto = answers
End Function

Private Function Described(ByVal block As Range, ByVal answers As Collection) As Variant
    Dim formulas As Variant, strip As Range
    Dim looks As New Collection, merges As New Collection, hidden As New Collection

    If IsAny(block.HasFormula) Then formulas = block.Formula
    AddCalls block, formulas, answers
    For Each strip In block.Columns
        AddLooks strip.Cells, looks
        AddMerges strip.Cells, merges
    Next strip
    For Each strip In block.Rows
        If strip.EntireRow.Hidden Then hidden.Add strip.Row
    Next strip
    Described = Array(block.Address, block.Value2, formulas, Listed(looks), Listed(merges), Listed(hidden), Listed(answers))
End Function

' Excel gives Null for a property that differs within a range, so halve the column until it does not.
Private Sub AddLooks(ByVal strip As Range, ByVal looks As Collection)
    Dim code As Variant, bold As Variant, indent As Variant, half As Long

    code = strip.NumberFormat
    bold = strip.Font.Bold
    indent = strip.IndentLevel
    half = strip.Rows.Count \ 2
    If half > 0 And (IsNull(code) Or IsNull(bold) Or IsNull(indent)) Then
        AddLooks strip.Resize(half), looks
        AddLooks strip.Resize(strip.Rows.Count - half).Offset(half), looks
    Else
        If IsNull(bold) Then bold = False ' Only part of the text is bold.
        looks.Add Array(strip.Address, code, bold, indent)
    End If
End Sub

Private Sub AddMerges(ByVal strip As Range, ByVal merges As Collection)
    Dim cell As Range

    If Not IsAny(strip.MergeCells) Then Exit Sub
    For Each cell In strip
        If cell.MergeCells Then merges.Add cell.MergeArea.Address
    Next cell
End Sub

Private Function Tables(ByVal sheet As Worksheet) As Variant
    Dim found As New Collection, table As ListObject

    For Each table In sheet.ListObjects
        found.Add Array(table.Name, table.Range.Address, table.ShowHeaders, table.ShowTotals)
    Next table
    Tables = Listed(found)
End Function

Private Sub AddCalls(ByVal block As Range, formulas As Variant, ByVal answers As Collection)
    Dim r As Long, c As Long

    If Not IsArray(formulas) Then Exit Sub
    For r = 1 To UBound(formulas, 1)
        For c = 1 To UBound(formulas, 2)
            If InStr(1, formulas(r, c), "POT_ASK(", vbTextCompare) > 0 Then AddAnswer block.Cells(r, c), answers
        Next c
    Next r
End Sub

Private Sub AddAnswer(ByVal cell As Range, ByVal answers As Collection)
    Dim whole As Range, first As Range

    Set whole = Filled(cell)
    Set first = whole.Cells(1, 1)
    If first.HasFormula And InStr(1, first.Formula, "POT_ASK(", vbTextCompare) > 0 Then
        answers.Add Array(whole.Address, first.Formula)
    End If
End Sub

Private Function IsAny(ByVal allOrNull As Variant) As Boolean
    If IsNull(allOrNull) Then IsAny = True Else IsAny = allOrNull
End Function

Private Function LastRow(ByVal area As Range) As Long
    LastRow = area.Row + area.Rows.Count - 1
End Function

Private Function LastColumn(ByVal area As Range) As Long
    LastColumn = area.Column + area.Columns.Count - 1
End Function

Private Function Larger(ByVal first As Long, ByVal second As Long) As Long
    If first > second Then Larger = first Else Larger = second
End Function

Private Function Smaller(ByVal first As Long, ByVal second As Long) As Long
    If first < second Then Smaller = first Else Smaller = second
End Function
