' A conversation with the engine: send a message, then obey each order until the last.
' pot_engine/host/service.py sets out the messages. Nothing is decided here.
Option Explicit

Private Const WIRE_VERSION As Long = {{wire_version}}

Private system As New PotWindows
Private reader As New PotReader
Private writer As New PotWriter

Public Function Answer(question As Variant, layout As Variant, ByVal ranges As Collection) As Variant
    Dim caller As Range, book As Workbook, home As String, address As String, isFixed As Boolean
    Dim excerpts As New Collection, item As Variant, order As Variant

    If system.IsWizardOpen() Then
        Answer = CVErr(xlErrNA)
        Exit Function
    End If
    Set caller = system.CallingCells()
    If caller Is Nothing Then
        Set book = ActiveWorkbook
    Else
        Set book = caller.Worksheet.Parent
        home = caller.Worksheet.Name
        address = caller.Address
        isFixed = caller.Cells(1, 1).HasArray And Not reader.IsSpilled(caller.Cells(1, 1))
    End If
    For Each item In ranges
        If IsOneArea(item) Then excerpts.Add reader.Excerpt(item) Else excerpts.Add Empty
    Next item
    order = Converse(book, Array("function", WIRE_VERSION, book.FullName, reader.AuditStamp(book), home, _
        address, isFixed, question, layout, reader.Listed(excerpts)))
    Answer = writer.Result(order)
End Function

' What a formula shows when the engine cannot be reached.
Public Function Unanswered(ByVal reason As String, layout As Variant) As Variant
    Unanswered = Array(CVErr(xlErrNA), Left$("Run pot doctor in a terminal. " & reason, 255), "", "")
    If VarType(layout) = vbString Then
        If LCase$(Trim$(layout)) = "value" Then Unanswered = CVErr(xlErrNA)
    End If
End Function

' An argument's value, whether it was typed or is in a cell.
Public Function Plain(argument As Variant) As Variant
    If Not IsObject(argument) Then
        Plain = argument
    ElseIf argument.CountLarge = 1 Then
        Plain = argument.Value2
    Else
        Plain = CVErr(xlErrValue)
    End If
End Function

Public Sub RunCommand(ByVal command As String)
    Dim book As Workbook, bookName As String, sheet As String, address As String

    On Error GoTo failed
    Set book = ActiveWorkbook
    If Not book Is Nothing Then
        bookName = book.FullName
        If TypeName(Selection) = "Range" Then
            sheet = Selection.Worksheet.Name
            address = Selection.Areas(1).Address
        End If
    End If
    Converse book, Array("command", WIRE_VERSION, bookName, command, sheet, address)
    Exit Sub

failed:
    system.Tell "PoT", "Run pot doctor in a terminal. " & Err.Description
End Sub

' An order is its name, a ticket to reply with, then its arguments. The last order has no ticket.
Private Function Converse(ByVal book As Workbook, message As Variant) As Variant
    Dim order As Variant

    order = system.Exchange(message)
    Do While order(1) <> ""
        order = system.Exchange(Obey(book, order))
    Loop
    Converse = order
End Function

Private Function Obey(ByVal book As Workbook, order As Variant) As Variant
    Dim reply As Variant

    On Error GoTo failed
    Select Case order(0)
        Case "read": reply = reader.Excerpt(book.Worksheets(order(2)).Range(order(3)))
        Case "read sheet": reply = reader.WholeSheet(book.Worksheets(order(2)))
        Case "copy": system.SaveCopy book, order(2)
        Case "write": writer.WriteCells book, order
        Case "enter": writer.EnterFormula book, order
        Case "format": writer.FormatCells book, order
        Case "lay out": writer.LayOut book, order
        Case "name": writer.DefineName book, order
        Case "select": writer.SelectCells book, order
        Case "calculate": system.CalculateAll
        Case "tell": system.Tell order(2), order(3)
        Case "form": reply = Form(order)
        Case Else: Err.Raise 1000, "PoT", "This add-in is older than pot-ask. Run: pot addin install"
    End Select
    Obey = Array("reply", order(1), reply)
    Exit Function

failed:
    Obey = Array("failed", order(1), Err.Description)
End Function

' Order holds a title and a remark, then each field's label, text and whether it is secret.
Private Function Form(order As Variant) As Variant
    Dim typed As New Collection, text As Variant, index As Long

    If order(3) <> "" Then system.Tell order(2), order(3)
    For index = 4 To UBound(order) Step 3
        text = system.Prompt(order(2), order(index), order(index + 1))
        If VarType(text) = vbBoolean Then Exit Function
        typed.Add text
    Next index
    Form = reader.Listed(typed)
End Function

Private Function IsOneArea(argument As Variant) As Boolean
    If TypeName(argument) = "Range" Then IsOneArea = (argument.Areas.Count = 1)
End Function
