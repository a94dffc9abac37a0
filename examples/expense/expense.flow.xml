<?xml version="1.0" encoding="UTF-8"?>
<!-- An expense claim. A small one is paid at once. A large one waits for a manager,
     who can comment on it, and lapses after two weeks. A BPEL process pays it. -->
<flows>
  <processor id="expense" context="claim">
    <state id="submitted" type="initial">
      <entryActions>
        <set id="total" field="total" value="sum(receipts/receipt/amount)"/>
        <check id="triage">
          <conditions>
            <condition test="total &gt; 0" onFalse="changeState(rejected)"/>
            <compare field="total" operator="le" value="100" onFalse="changeState(review)"/>
          </conditions>
        </check>
      </entryActions>
      <transitions>
        <transition id="triage.ok" targetState="paying"/>
      </transitions>
    </state>

    <state id="review" typeIdInfo="review.html">
      <entryActions>
        <timer id="deadline" for="P14D"/>
      </entryActions>
      <transitions>
        <transition id="manager.approve" targetState="paying"/>
        <transition id="manager.reject" targetState="rejected"/>
        <!-- With no target the state is not left, so the deadline stands. -->
        <transition id="manager.comment">
          <actions>
            <log id="note" message="concat('comment on the claim of ', employee, ': ', comment)"/>
          </actions>
        </transition>
        <transition id="deadline.expired" targetState="lapsed"/>
      </transitions>
    </state>

    <state id="paying">
      <entryActions>
        <executeOperationAct id="pay" operationName="Payroll" inputMapFmt="toPayroll" outputMapFmt="fromPayroll"/>
      </entryActions>
      <transitions>
        <transition id="pay.ok" targetState="paid"/>
        <transition id="pay.error" targetState="review">
          <actions>
            <set id="why" field="comment" value="concat('payroll said ', $event/@fault)"/>
          </actions>
        </transition>
      </transitions>
    </state>

    <state id="paid" type="final" typeIdInfo="paid"/>
    <state id="rejected" type="final" typeIdInfo="rejected"/>
    <state id="lapsed" type="final" typeIdInfo="lapsed"/>
  </processor>

  <context id="claim">
    <refKColl refId="claimData"/>
  </context>
  <kColl id="claimData">
    <field id="employee"/>
    <field id="comment"/>
    <iColl id="receipts">
      <kColl id="receipt">
        <field id="what"/>
        <field id="amount" value="0"/>
      </kColl>
    </iColl>
  </kColl>

  <!-- total and payment are not declared, so no client can set them. -->
  <fmtDef id="toPayroll">
    <mapperConverter>
      <map from="employee" to="payee"/>
      <map from="total" to="amount"/>
    </mapperConverter>
  </fmtDef>
  <fmtDef id="fromPayroll">
    <mapperConverter>
      <map from="reference" to="payment"/>
    </mapperConverter>
  </fmtDef>
</flows>
