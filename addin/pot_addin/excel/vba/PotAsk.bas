Attribute VB_Name = "PotAsk"
' What Excel calls: the worksheet function and the ribbon's callback.
'
' A formula in any workbook can call any function of a standard module, even a private one.
' So POT_ASK is the only function here, and everything else is in classes.
Option Explicit

Private session As New PotSession

Public Function POT_ASK(Table As Variant, Question As Variant, ParamArray LayoutThenMoreRanges() As Variant) As Variant
    Dim layout As Variant, ranges As New Collection, index As Long

    On Error GoTo failed
    ranges.Add Table
    For index = LBound(LayoutThenMoreRanges) To UBound(LayoutThenMoreRanges)
        If Not IsMissing(LayoutThenMoreRanges(index)) Then
            If index = LBound(LayoutThenMoreRanges) Then
                layout = session.Plain(LayoutThenMoreRanges(index))
            Else
                ranges.Add LayoutThenMoreRanges(index)
            End If
        End If
    Next index
    POT_ASK = session.Answer(session.Plain(Question), layout, ranges)
    Exit Function

failed:
    POT_ASK = session.Unanswered(Err.Description, layout)
End Function

Public Sub PotRibbonClick(control As IRibbonControl)
    session.RunCommand control.Tag
End Sub
