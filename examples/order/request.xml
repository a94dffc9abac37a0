<soap:Envelope xmlns:soap="http://schemas.xmlsoap.org/soap/envelope/">
  <soap:Body>
    <order xmlns="urn:example:order">
      <id>A-1001</id>
      <item>hinge</item>
      <quantity>12</quantity>
    </order>
  </soap:Body>
</soap:Envelope>
