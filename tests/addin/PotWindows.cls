' Stands in for the one class that needs Windows. Rig is an object that the test supplies.
Option Explicit

Public Function Exchange(message As Variant) As Variant
    Exchange = Rig.Exchange(message)
End Function

Public Function CallingCells() As Range
    Set CallingCells = Rig.CallingCells()
End Function

Public Function IsWizardOpen() As Boolean
    IsWizardOpen = Rig.IsWizardOpen()
End Function

Public Sub Tell(ByVal title As String, ByVal text As String)
    Rig.Tell text
End Sub

Public Function Prompt(ByVal title As String, ByVal label As String, ByVal suggestion As String) As Variant
    Prompt = Rig.Prompt()
End Function

Public Sub SaveCopy(ByVal book As Workbook, ByVal path As String)
    Rig.SaveCopy path
End Sub

Public Sub CalculateAll()
    Rig.CalculateAll
End Sub
