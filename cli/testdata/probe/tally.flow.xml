<flows>
  <processor id="tally" context="counts">
    <state id="open" type="initial">
      <entryActions><check id="begin"/></entryActions>
      <transitions>
        <transition id="user.double"><actions><set field="text" value="concat(text, text)"/></actions></transition>
        <transition id="user.count"><actions><set field="text" value="count(//*[count(//*[count(//*) > 0]) > 0])"/></actions></transition>
        <transition id="user.close" targetState="closed"/>
      </transitions>
    </state>
    <state id="closed" type="final"/>
  </processor>
  <context id="counts"><kColl id="data"><field id="text"/><iColl id="items"><field id="item"/></iColl></kColl></context>
</flows>
