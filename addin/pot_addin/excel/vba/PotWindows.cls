' Everything that needs Windows or a running Excel: the link to Python, the calling cell and dialogs.
'
' The link is xlwings' DLL and COM server. xlwings' own VBA is left out, because it takes the
' interpreter and module path from the active workbook and its folder. Here both are fixed.
Option Explicit

#If Win64 Then
    Private Const DLL_NAME As String = "xlwings64-{{xlwings}}.dll"
    Private Declare PtrSafe Function XLPyDLLActivateAuto Lib "xlwings64-{{xlwings}}.dll" (ByRef result As Variant, ByVal commandLine As String, ByVal mode As Long) As Long
#Else
    Private Const DLL_NAME As String = "xlwings32-{{xlwings}}.dll"
    Private Declare PtrSafe Function XLPyDLLActivateAuto Lib "xlwings32-{{xlwings}}.dll" (ByRef result As Variant, ByVal commandLine As String, ByVal mode As Long) As Long
#End If
Private Declare PtrSafe Function LoadLibraryW Lib "kernel32" (ByVal path As LongPtr) As LongPtr
Private Declare PtrSafe Function MessageBoxW Lib "user32" (ByVal owner As LongPtr, ByVal text As LongPtr, ByVal caption As LongPtr, ByVal kind As Long) As Long

Private Const SECONDS_BETWEEN_STARTS As Long = 10

Private isLoaded As Boolean
Private failure As String
Private failedAt As Single

' Sends one message to the engine, and returns its order.
' No workbook goes with it: xlwings would look there for sheets of Python code.
Public Function Exchange(message As Variant) As Variant
    Exchange = XLPy().CallUDF("pot_addin.excel.server", "exchange", Array(message))
End Function

Private Function XLPy() As Object
    Dim server As Variant, path As String

    ' If Python cannot start, a sheet of formulas must not try again for each cell.
    If failure <> "" And Abs(Timer - failedAt) < SECONDS_BETWEEN_STARTS Then Err.Raise 1000, "PoT", failure
    If Not isLoaded Then
        path = {{dll_folder}} & "\" & DLL_NAME
        If LoadLibraryW(StrPtr(path)) = 0 Then Err.Raise 1000, "PoT", DLL_NAME & " could not be loaded."
        isLoaded = True
    End If
    If XLPyDLLActivateAuto(server, {{command}}, 1) <> 0 Then
        failure = "Python did not start. " & CStr(server)
        failedAt = Timer
        Err.Raise 1000, "PoT", failure
    End If
    failure = ""
    Set XLPy = server
End Function

' The cells that hold the formula, or Nothing when a macro calls the function.
Public Function CallingCells() As Range
    If TypeName(Application.Caller) = "Range" Then Set CallingCells = Application.Caller
End Function

' Excel greys out its old toolbar while the function wizard is open. xlwings uses the same sign.
Public Function IsWizardOpen() As Boolean
    On Error Resume Next
    IsWizardOpen = Not Application.CommandBars("Standard").Controls(1).Enabled
End Function

' MsgBox would cut the text short, and lose characters outside the system's code page.
Public Sub Tell(ByVal title As String, ByVal text As String)
    MessageBoxW Application.Hwnd, StrPtr(text), StrPtr(title), vbInformation
End Sub

' The text typed, or False after Cancel.
Public Function Prompt(ByVal title As String, ByVal label As String, ByVal suggestion As String) As Variant
    Prompt = Application.InputBox(Prompt:=Right$(label, 255), title:=title, Default:=suggestion, Type:=2)
End Function

Public Sub SaveCopy(ByVal book As Workbook, ByVal path As String)
    book.SaveCopyAs path
End Sub

Public Sub CalculateAll()
    Application.CalculateFull
End Sub
