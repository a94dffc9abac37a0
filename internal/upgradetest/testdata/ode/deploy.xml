<deploy xmlns="http://www.apache.org/ode/schemas/dd/2007/03" xmlns:t="urn:test">
  <process name="t:Caller">
    <property name="t:motto">listed</property>
    <provide partnerLink="client"><service name="t:Caller" port="port"/></provide>
    <provide partnerLink="partner"><service name="t:Callback" port="port"/></provide>
    <invoke partnerLink="partner"><service name="t:Partner" port="port"/></invoke>
  </process>
</deploy>
