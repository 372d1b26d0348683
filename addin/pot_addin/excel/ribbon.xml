<customUI xmlns="http://schemas.microsoft.com/office/2006/01/customui">
  <ribbon>
    <tabs>
      <tab id="potTab" label="PoT">
        <group id="potAnswers" label="Answers">
          <button id="potAsk" tag="ask" label="Ask" size="large" imageMso="FunctionWizard" onAction="PotAsk.PotRibbonClick"
            supertip="Select a table and type a question. The answer and its steps go into free cells beside it."/>
          <button id="potWorking" tag="working" label="Show working" size="large" imageMso="TracePrecedents" onAction="PotAsk.PotRibbonClick"
            supertip="Show the steps and program of the selected answer, and select the cells that it read."/>
          <button id="potRefresh" tag="refresh" label="Refresh" size="large" imageMso="RefreshAll" onAction="PotAsk.PotRibbonClick"
            supertip="Calculate every answer again, and fill in those that a model was planning."/>
        </group>
        <group id="potAudit" label="Audit">
          <button id="potRecompute" tag="recompute" label="Recompute (audited)" size="large" imageMso="CalculateNow" onAction="PotAsk.PotRibbonClick"
            supertip="Check the selected answers, or all of them if one cell is selected, and record them on the PoT Audit sheet."/>
          <button id="potReport" tag="report" label="Report" size="large" imageMso="FilePrintPreview" onAction="PotAsk.PotRibbonClick"
            supertip="Open a report of every answer, with its cells, steps and checks."/>
        </group>
        <group id="potSetUp" label="Set-up">
          <button id="potSettings" tag="settings" label="Settings" size="large" imageMso="PropertySheet" onAction="PotAsk.PotRibbonClick"
            supertip="Choose a model, its endpoint and key, and what is shared with it."/>
        </group>
      </tab>
    </tabs>
  </ribbon>
</customUI>
