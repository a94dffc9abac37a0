<flows>
  <processor id="door" context="house">
    <state id="shut" type="initial">
      <transitions><transition id="visitor.knock" targetState="answering"/></transitions>
    </state>
    <state id="answering" type="subFlow" processor="latch">
      <transitions><transition id="answering.lifted" targetState="open"/></transitions>
    </state>
    <state id="open" type="final" typeIdInfo="welcomed"/>
  </processor>
  <processor id="latch">
    <state id="down" type="initial">
      <entryActions><timer id="t" for="PT1H"/></entryActions>
      <transitions><transition id="t.expired" targetState="up"/></transitions>
    </state>
    <state id="up" type="final" typeIdInfo="lifted"/>
  </processor>
  <context id="house"><kColl><field id="name"/></kColl></context>
</flows>
