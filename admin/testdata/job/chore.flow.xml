<processor id="chore" context="c">
  <state id="wait" type="initial"><transitions><transition id="user.go" targetState="asking"/></transitions></state>
  <state id="asking">
    <entryActions><invoke id="ask" wsdl="job.wsdl" operation="ask" address="http://partner.test/"/></entryActions>
    <transitions><transition id="ask.ok" targetState="done"/></transitions>
  </state>
  <state id="done" type="final"><entryActions><set field="n" value="n * 2"/></entryActions></state>
  <context id="c">
    <kColl><field id="n" value="1"/><field id="card" value="4111-1111"/><kColl id="owner"><field id="name"/></kColl></kColl>
  </context>
</processor>
