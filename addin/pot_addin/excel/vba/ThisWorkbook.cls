' Describes POT_ASK to the function wizard. Excel refuses that until a workbook is showing.
Option Explicit

Private WithEvents waiting As Application

Private Sub Workbook_Open()
    If Not Described() Then Set waiting = Application
End Sub

Private Sub waiting_WorkbookActivate(ByVal Wb As Workbook)
    If Described() Then Set waiting = Nothing
End Sub

Private Function Described() As Boolean
    On Error GoTo refused
    Application.MacroOptions Macro:="'" & ThisWorkbook.Name & "'!POT_ASK", Category:="PoT", _
        Description:="Answers a question about a table, exactly, and shows the working.", _
        ArgumentDescriptions:=Array( _
            "The table, with its headers and labels.", _
            "The question, such as ""net margin in 2024"", or a cell that holds it.", _
            "Optional. First ""row"" (the default), ""steps"" or ""value""; then further tables or notes.")
    ThisWorkbook.Saved = True
    Described = True
refused:
End Function
