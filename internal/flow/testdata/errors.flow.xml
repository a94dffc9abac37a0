<flows>
  <procesor id="slip"/> <!-- want 3: unknown-tag: (did you mean "processor"?): choose one of -->
  <processor id="tags" context="ctx">
    <state id="a" type="initial">
      <entryActions>
        <sett field="x" value="1"/> <!-- want 9: unknown-tag: unknown action "sett" (did you mean "set"?): choose one of check, executeOperationAct -->
        <action implClass="com.acme.Pay"/> <!-- want 17: unknown-tag: unknown action "com.acme.Pay" -->
        <set field="x"/> <!-- want 9: missing-attribute: <set> needs the attribute value -->
        <set field="x..y" value="1"/> <!-- want 14: bad-attribute: not a path -->
        <log message="1 +"/> <!-- want 14: bad-expression: in message -->
        <log message="$x"/> <!-- want 14: bad-expression: choose one of $event, $instance, $latest -->
        <timer for="30s"/> <!-- want 16: bad-attribute: not a duration -->
        <timer for="P30S"/> <!-- want 16: bad-attribute: not a duration -->
        <executeSubflowAct processor="grap"/> <!-- want 28: unknown-name: (did you mean "graph"?) -->
        <executeOperationAct operationName="o" inputMapFmt="none"/> <!-- want 48: unknown-name: choose one of format -->
        <executeOperationAct operationName="o" outputMapFmt="format"/>
        <invoke wsdl="absent.wsdl" operation="o"/> <!-- want 17: bad-wsdl: cannot read -->
        <invoke wsdl="shop.wsdl" operation="plaice"/> <!-- want 34: unknown-name: (did you mean "place"?): choose one of place, swap -->
        <check>
          <condition test="1"/> <!-- want 11: unknown-tag: choose one of conditions -->
          <conditions>
            <equals/> <!-- want 13: unknown-tag: choose one of compare, condition, exists -->
            <exists field="x" onFalse="skip"/> <!-- want 31: unknown-modifier: choose one of continue, skipConditions, skipAction, skipAllActions, changeState(state), execAndChangeState(state), abortProcess -->
            <exists field="x" onTrue="changeState"/> <!-- want 31: unknown-modifier: "changeState" -->
            <exists field="x" onTrue="changeState(c)"/> <!-- want 31: unknown-state: unknown state "c" -->
            <exists field="x" onfalse="skipAction"/> <!-- want 31: warning: unknown-attribute: (did you mean "onFalse"?) -->
            <compare field="x" operator="like" value=""/> <!-- want 32: bad-attribute: choose one of eq, ne -->
          </conditions>
        </check>
      </entryActions>
      <transitions>
        <transition id="u.go" targetState="nowhere"/> <!-- want 31: unknown-state: choose one of a, b, odd, page -->
        <transition id="u.go"/> <!-- want 21: duplicate-id: already takes "u.go" -->
        <transition id="u.on" ignoreEntryActions="yes"/> <!-- want 31: bad-attribute: choose true or false -->
        <edge id="u.off"/> <!-- want 9: unknown-tag: choose one of htmlTransition, transition -->
      </transitions>
      <onEntry/> <!-- want 7: unknown-tag: choose one of entryActions, exitActions, transitions -->
    </state>
    <state id="b" type="initial"/> <!-- want 19: initial-state: and so is "a" -->
    <state id="b"/> <!-- want 12: duplicate-id: already defined at t.flow.xml:39:5 -->
    <state id="odd" type="last"/> <!-- want 21: bad-attribute: choose one of final, initial -->
    <pageState id="page"/> <!-- want 5: unknown-tag: choose one of htmlState, openAPIState, operationState, state -->
  </processor>

  <processor id="graph">
    <state id="a" type="initial">
      <transitions><transition id="u.go" targetState="b"/></transitions>
    </state>
    <state id="b">
      <entryActions><check><conditions><exists field="x" onTrue="changeState(c)"/></conditions></check></entryActions>
    </state>
    <state id="c" type="final">
      <transitions><transition id="u.go"/></transitions> <!-- want 20: warning: never-taken: is final -->
    </state>
    <state id="island"/> <!-- want 5: warning: unreachable-state: state "island" cannot be reached from "a" -->
    <state id="far" type="final"/> <!-- want 5: warning: unreachable-final-state: final state "far" -->
  </processor>

  <processor id="endless"><state id="a" type="initial"/></processor> <!-- want 3: final-state: no state with type="final" -->
  <processor id="aimless"><state id="a" type="final"/></processor> <!-- want 3: initial-state: no state with type="initial" -->
  <processor id="graph"/> <!-- want 14: duplicate-id: processor "graph" is already defined -->

  <context id="ctx" parent="ctx"> <!-- want 21: circular-definition: its own ancestor -->
    <refKColl refId="data"/>
    <refKColl refId="date"/> <!-- want 15: unknown-name: (did you mean "data"?) -->
    <refService refId="host"/> <!-- want 17: unknown-name: unknown notifier "host": there is none -->
  </context>
  <kColl id="data">
    <field id="a.b"/> <!-- want 12: bad-attribute: cannot name a field -->
    <refData refId="data"/> <!-- want 14: circular-definition: contains itself -->
    <iColl id="wide" size="99999999999"/> <!-- want 22: limit: pass the limit -->
    <field id="wide"/> <!-- want 12: duplicate-id: two members named "wide" -->
  </kColl>
  <fmtDef id="format">
    <mapperConverter><map from="a"/></mapperConverter> <!-- want 22: missing-attribute: needs the attribute to -->
  </fmtDef>
</flows>
